#include "io/config/optics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/files/builtin_materials.hpp"

namespace aktis::config {
namespace {

/// Four probabilities that are written to three decimals can exceed 1 by this much.
constexpr double probability_rounding = 0.002;

Reemission read_reemission(const Node& node, Context& context) {
  node.allow({"absorption_length", "probability", "spectrum", "decay_time"});
  return {context.curve(node.at("absorption_length"), Quantity::length),
          context.curve(node.at("probability", "1"), Quantity::probability),
          read_spectrum(node.at("spectrum"), context),
          node.at("decay_time", "0").number({0, limits::time})};
}

Material base_material(const std::string& name, const Node& node) {
  if (const auto builtin = node.find("builtin")) {
    const std::vector<std::string> names = builtin_material_names();
    return *builtin_material(
        names[builtin->choice("built-in material", Words(names.begin(), names.end()))]);
  }
  if (!node.find("refractive_index")) {
    node.fail(R"(the key "refractive_index" is missing)" +
              (builtin_material(name)
                   ? R"(; to extend the built-in material, add "builtin": )" + quote(name)
                   : ""));
  }
  return {};
}

Material read_material(const std::string& name, const Node& node, Context& context) {
  node.allow({"builtin", "refractive_index", "absorption_length", "rayleigh_length", "reemission"});
  Material material = base_material(name, node);
  material.name = name;
  if (const auto index = node.find("refractive_index")) {
    material.refractive_index = context.curve(*index, Quantity::index);
  }
  if (const auto length = node.find("absorption_length")) {
    material.absorption_length = context.curve(*length, Quantity::length);
  }
  if (const auto length = node.find("rayleigh_length")) {
    material.rayleigh_length = context.curve(*length, Quantity::length);
  }
  if (const auto components = node.find("reemission")) {
    for (const Node& component : components->list()) {
      material.reemission.push_back(read_reemission(component, context));
    }
  }
  return material;
}

using Probabilities = std::array<const Curve*, 4>;

/// The wavelengths at which the sum of the curves can be largest. Between two points it has the
/// form a + b w + c / w, since each curve is linear in either the wavelength w or the energy.
std::vector<double> possible_peaks(const Probabilities& curves) {
  std::vector<double> points;
  for (const Curve* curve : curves) {
    const std::vector<double> own = curve->wavelengths();
    points.insert(points.end(), own.begin(), own.end());
  }
  std::sort(points.begin(), points.end());
  points.erase(std::unique(points.begin(), points.end()), points.end());
  for (std::size_t i = 1, count = points.size(); i < count; ++i) {
    const double lower = points[i - 1];
    const double upper = points[i];
    double b = 0;
    double c = 0;
    for (const Curve* curve : curves) {
      const double rise = curve->at(upper) - curve->at(lower);
      if (curve->axis == Axis::energy) {
        c += rise / (1 / upper - 1 / lower);
      } else {
        b += rise / (upper - lower);
      }
    }
    if (b < 0 && c < 0 && std::isfinite(c / b)) {
      points.push_back(std::clamp(std::sqrt(c / b), lower, upper));
    }
  }
  return points;
}

void check_sum(const Surface& surface, const Node& node) {
  const Probabilities curves{&surface.detect, &surface.absorb, &surface.diffuse, &surface.specular};
  std::vector<double> wavelengths = possible_peaks(curves);
  const bool constant = wavelengths.empty();
  if (constant) wavelengths.push_back(1);
  const auto sum = [&curves](double wavelength) {
    double total = 0;
    for (const Curve* curve : curves) total += curve->at(wavelength);
    return total;
  };
  const double peak = *std::max_element(wavelengths.begin(), wavelengths.end(),
                                        [&sum](double a, double b) { return sum(a) < sum(b); });
  if (sum(peak) <= 1 + probability_rounding) return;
  const auto value = [peak](const Curve& curve) { return format_number(curve.at(peak)); };
  node.fail("the probabilities add up to " + format_number(sum(peak)) +
            (constant ? "" : " at " + format_number(peak) + " nm") + ", more than 1 (detect " +
            value(surface.detect) + ", absorb " + value(surface.absorb) + ", diffuse " +
            value(surface.diffuse) + ", specular " + value(surface.specular) + ")");
}

Surface read_surface(const std::string& name, const Node& node, Context& context) {
  node.allow({"detect", "absorb", "diffuse", "specular"});
  const auto probability = [&](std::string_view key) {
    return context.curve(node.at(key, "0"), Quantity::probability);
  };
  Surface surface{name, probability("detect"), probability("absorb"), probability("diffuse"),
                  probability("specular")};
  check_sum(surface, node);
  return surface;
}

}  // namespace

Curve read_spectrum(const Node& node, Context& context) {
  Curve spectrum = context.curve(node, Quantity::spectrum);
  const std::vector<double> wavelengths = spectrum.wavelengths();
  if (wavelengths.front() < limits::min_wavelength || wavelengths.back() > limits::max_wavelength) {
    node.fail("a spectrum must lie within " + format_number(limits::min_wavelength) + " to " +
              format_number(limits::max_wavelength) + " nm");
  }
  return spectrum;
}

Optics::Optics(const Node& root, Context& context, Detector& detector) : detector_(&detector) {
  for (const auto& [name, node] : root.at("materials", "{}").named_members()) {
    materials_.add(name);
    detector.materials.push_back(read_material(name, node, context));
  }
  for (const auto& [name, node] : root.at("surfaces", "{}").named_members()) {
    surfaces_.add(name);
    detector.surfaces.push_back(read_surface(name, node, context));
  }
}

std::uint32_t Optics::material(const Node& name) {
  if (materials_.contains(name.name())) return materials_.at(name);
  std::optional<Material> builtin = builtin_material(name.name());
  if (!builtin) return materials_.at(name, builtin_material_names());
  detector_->materials.push_back(std::move(*builtin));
  return materials_.add(name.name());
}

}  // namespace aktis::config

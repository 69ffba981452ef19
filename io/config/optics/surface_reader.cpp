#include "io/config/optics/surface_reader.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/physics/surfaces/surface.hpp"
#include "io/config/optics/choice_names.hpp"
#include "io/config/optics/extrapolation.hpp"
#include "io/config/optics/reader.hpp"

namespace aktis::config {
namespace {

/// Four probabilities that are written to three decimals can exceed 1 by this much.
constexpr double probability_rounding = 0.002;
/// Within these, the squares of a complex index's products stay finite floats.
constexpr Range layer_index{1e-4, 1e4};
constexpr Range thickness{0, 1e9};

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

void check_sum(const Probabilities& curves, const Words& keys, const Node& node) {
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
  std::string parts;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    parts += (i == 0 ? "" : ", ") + std::string(keys[i]) + " " + format_number(curves[i]->at(peak));
  }
  node.fail("the probabilities add up to " + format_number(sum(peak)) +
            (constant ? "" : " at " + format_number(peak) + " nm") + ", more than 1 (" + parts +
            ")");
}

Curve probability(const Node& node, std::string_view key, Context& context) {
  return context.curve(node.at(key, "0"), Quantity::probability);
}

/// A real or imaginary part of the index of a layer or a metal.
Curve index_part(const Node& node, Quantity quantity, Context& context) {
  Curve curve = context.curve(node, quantity);
  const double lowest = quantity == Quantity::index ? layer_index.lower : 0;
  if (*std::min_element(curve.y.begin(), curve.y.end()) < lowest ||
      curve.maximum() > layer_index.upper) {
    node.fail("this must lie within " + format_number(lowest) + " to " +
              format_number(layer_index.upper));
  }
  return curve;
}

ComplexIndex read_complex_index(const Node& node, Context& context) {
  node.allow({"real", "imaginary"});
  return {index_part(node.at("real"), Quantity::index, context),
          index_part(node.at("imaginary", "0"), Quantity::amount, context)};
}

ThinFilm read_film(const Node& node, Context& context) {
  node.allow({"complex_index", "thickness_nm", "efficiency", "diffuse", "transmissive"});
  return {read_complex_index(node.at("complex_index"), context),
          node.at("thickness_nm").number(thickness), probability(node, "efficiency", context),
          probability(node, "diffuse", context), node.at("transmissive", "true").boolean()};
}

AngleRow read_row(const Node& node, Context& context) {
  node.allow({"angle", "detect", "diffuse", "specular", "transmit"});
  AngleRow row{node.at("angle").number({0, 90}), probability(node, "detect", context),
               probability(node, "diffuse", context), probability(node, "specular", context),
               probability(node, "transmit", context)};
  check_sum({&row.detect, &row.diffuse, &row.specular, &row.transmit},
            {"detect", "diffuse", "specular", "transmit"}, node);
  return row;
}

AngleRow read_dichroic_row(const Node& node, Context& context) {
  node.allow({"angle", "transmit"});
  AngleRow row;
  row.angle = node.at("angle").number({0, 90});
  row.transmit = context.curve(node.at("transmit"), Quantity::probability);
  return row;
}

AngleTable read_rows(const Node& list, AngleRow (*read)(const Node&, Context&), Context& context) {
  AngleTable table;
  for (const Node& node : list.list()) {
    AngleRow row = read(node, context);
    if (!table.rows.empty() && row.angle <= table.rows.back().angle) {
      node.at("angle").fail("the rows must be in the order of their angles, with none twice");
    }
    table.rows.push_back(std::move(row));
  }
  if (table.rows.empty()) list.expected("a list of at least one row");
  return table;
}

void read_geant4_curves(const Node& node, Context& context, Geant4Surface& s) {
  if (const auto reflectivity = node.find("reflectivity")) {
    s.reflectivity = context.curve(*reflectivity, Quantity::probability);
  }
  s.transmittance = probability(node, "transmittance", context);
  s.efficiency = probability(node, "efficiency", context);
  s.lobe = probability(node, "lobe", context);
  s.spike = probability(node, "spike", context);
  s.backscatter = probability(node, "backscatter", context);
  if (const auto gap = node.find("gap_index")) s.gap_index = context.curve(*gap, Quantity::index);
  if (const auto index = node.find("complex_index")) {
    s.complex_index = read_complex_index(*index, context);
  }
  s.coating_index = index_part(node.at("coating_index", "1"), Quantity::index, context);
}

Geant4Surface read_geant4(const Node& node, Context& context) {
  node.allow({"type", "model", "finish", "sigma_alpha", "polish", "roughness_nm", "reflectivity",
              "transmittance", "efficiency", "lobe", "spike", "backscatter", "gap_index",
              "complex_index", "coating_index", "coating_thickness_nm", "frustrated_transmission",
              "dichroic"});
  Geant4Surface s;
  s.type = choose(node.at("type"), "type of surface", surface_type_names);
  s.model = choose(node.at("model", R"("glisur")"), "model", surface_model_names);
  s.finish = choose(node.at("finish", R"("polished")"), "finish", finish_names);
  s.sigma_alpha = node.at("sigma_alpha", "0").number({0, 1e6});
  s.polish = node.at("polish", "1").number({0, 1});
  s.roughness_nm = node.at("roughness_nm", "0").number(thickness);
  s.coating_thickness_nm = node.at("coating_thickness_nm", "0").number(thickness);
  s.frustrated_transmission = node.at("frustrated_transmission", "true").boolean();
  read_geant4_curves(node, context, s);
  if (s.type == Geant4Surface::Type::dielectric_dichroic) {
    s.dichroic = read_rows(node.at("dichroic"), read_dichroic_row, context);
  } else {
    node.forbid("dichroic", R"(this is for the type "dielectric_dichroic")");
  }
  return s;
}

void read_default(const Node& node, Context& context, Surface& surface) {
  surface.detect = probability(node, "detect", context);
  surface.absorb = probability(node, "absorb", context);
  surface.diffuse = probability(node, "diffuse", context);
  surface.specular = probability(node, "specular", context);
  check_sum({&surface.detect, &surface.absorb, &surface.diffuse, &surface.specular},
            {"detect", "absorb", "diffuse", "specular"}, node);
  if (const auto shifter = node.find("reemission")) {
    shifter->allow(
        {"probability", "spectrum", "decay_time", "delay", "binned", "cut_off", "beyond"});
    surface.reemission = read_reemission(*shifter, context);
    if (surface.absorb.maximum() == 0) {
      shifter->fail(R"(only what the surface absorbs is emitted again, but its "absorb" is 0)");
    }
  }
}

}  // namespace

Surface read_surface(const std::string& name, const Node& node, Context& context) {
  const Words keys{"detect", "absorb", "diffuse",  "specular",   "reemission",
                   "geant4", "film",   "by_angle", "unmodelled", "beyond"};
  node.allow(keys);
  const auto model = [&](std::string_view key) {
    std::optional<Node> found = node.find(key);
    for (const std::string_view other : keys) {
      if (found && other != key && other != "beyond") {
        node.forbid(other, "a surface with " + quote(std::string(key)) + " has no other key");
      }
    }
    return found;
  };
  Surface surface;
  surface.name = name;
  std::string_view table = "detect";
  if (const auto geant4 = model("geant4")) {
    surface.model = read_geant4(*geant4, context);
    table = "geant4/efficiency";
  } else if (const auto film = model("film")) {
    surface.model = read_film(*film, context);
    table = "film/efficiency";
  } else if (const auto rows = model("by_angle")) {
    surface.model = read_rows(*rows, read_row, context);
    table = "by_angle";
  } else if (const auto kind = model("unmodelled")) {
    surface.model = UnmodelledSurface{kind->name()};
  } else {
    // Alone, it would quietly put a bare face in the place of an imported surface.
    if (!node.find("detect"))
      node.forbid("beyond", R"(this needs the table of "detect" beside it)");
    read_default(node, context, surface);
  }
  surface.beyond = read_beyond(node, table, efficiencies(surface));
  return surface;
}

}  // namespace aktis::config

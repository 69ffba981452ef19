// Numbers that look as if they were meant in another unit.
#include <fmt/format.h>

#include <array>

#include "geometry/check/context.hpp"

namespace aktis::check {
namespace {

constexpr double inch = 25.4;
constexpr double metre = 1000;

std::array<double, 3> sorted_sides(const Bounds& box) {
  std::array sides{box.size().x, box.size().y, box.size().z};
  std::sort(sides.begin(), sides.end());
  return sides;
}

/// Whether `own`, scaled by `factor`, would just fit into or around `rest`.
bool would_fit(const Bounds& own, double factor, const Bounds& rest) {
  const std::array a = sorted_sides(own);
  const std::array b = sorted_sides(rest);
  return std::equal(a.begin(), a.end(), b.begin(), [factor](double x, double y) {
    return factor * x > 0.8 * y && factor * x < 1.2 * y;
  });
}

/// The unit that a mesh seems to be in, if it is another. `rest` is the box around all other
/// solids, and `single` says that the mesh has one copy.
const char* likelier_unit(const Bounds& own, double unit, bool single, const Bounds& rest) {
  const double size = sorted_sides(own)[2];
  const double other = rest.empty() ? 0 : sorted_sides(rest)[2];
  if (unit > 1)
    return size > 1e6 || (other > 0 && unit == metre && size > 300 * other) ? "mm" : nullptr;
  if (unit < 1) return nullptr;
  if (size > 1e6) return "um";
  if (size < 1 && (rest.empty() || other > 300 * size)) return "m";
  if (!single || rest.empty()) return nullptr;
  return would_fit(own, metre, rest) ? "m" : would_fit(own, inch, rest) ? "in" : nullptr;
}

void check_mesh_units(const CheckContext& context, const MeshUnits& units, Findings& findings) {
  const SceneData& scene = context.scene;
  const std::size_t count = context.items.size();
  std::vector<Bounds> own(count);
  std::vector<Bounds> later(count + 1);
  for (std::size_t i = count; i-- > 0;) {
    for (const std::uint32_t placed : context.items[i]) own[i].add(scene.world_bounds(placed));
    later[i] = later[i + 1];
    later[i].add(own[i]);
  }
  Bounds earlier;
  for (std::size_t i = 0; i < count; earlier.add(own[i++])) {
    const Copies& copies = context.items[i];
    const auto unit = units.find(scene.solid(copies[0]).shape);
    if (unit == units.end()) continue;
    Bounds rest = earlier;
    rest.add(later[i + 1]);
    const Bounds& box = scene.body(copies[0]).bounds();
    const char* likelier = likelier_unit(box, unit->second, copies.size() == 1, rest);
    if (likelier == nullptr) continue;
    const std::string others =
        rest.empty() ? "" : fmt::format(", and all else {:.6g} mm", sorted_sides(rest)[2]);
    Finding finding{Severity::note, Kind::units,
                    fmt::format("is {:.6g} mm across{}", sorted_sides(box)[2], others),
                    fmt::format(R"(If its file is in {0}, set "unit" to "{0}".)", likelier)};
    finding.count = copies.size();
    findings.push_back(
        finding_about(scene.expansion, copies[0], scene.world_bounds(copies[0]).centre(), finding));
  }
}

void check_wavelengths(const CheckContext& context, Findings& findings) {
  std::map<std::string, std::size_t> indices;
  for (const LocatedSource& located : context.point_sources) {
    const Source& source = *located.source;
    const std::vector<double> light =
        context.grid.wavelengths([&](double w) { return emits(source, w); });
    if (light.empty() || (light.back() >= 70 && light.front() <= 2500)) continue;
    const bool is_short = light.back() < 70;
    const double wavelength = is_short ? light.back() : light.front();
    const std::string message =
        fmt::format("the source's wavelength is at {} {:.5g} nm, far from visible light",
                    is_short ? "most" : "least", wavelength);
    if (count_repeat(indices, message, findings)) continue;
    // Below 20 nm light is X-rays, to which none of the optics applies.
    const char* remedy = is_short ? "Give it in nm: 0.4 um is 400 nm, and 3.1 eV is 400 nm."
                                  : "Give it in nm: 4000 angstroms are 400 nm.";
    const Severity severity = fault_if(wavelength < 20);
    findings.push_back(
        {severity, Kind::units, message, remedy, {}, 1, source.position, source.where});
  }
}

/// `light` is the wavelengths that are in use. `is_bare` says that light is meant to enter it.
void check_material(const Material& material, const std::vector<double>& light, bool is_bare,
                    Findings& findings) {
  const auto add = [&](const std::string& key, const std::string& what, const std::string& remedy) {
    findings.push_back({Severity::note, Kind::units,
                        fmt::format("the {} of {} {}", key, quote(material.name), what), remedy});
  };
  const auto odd = std::find_if(light.begin(), light.end(), [&](double w) {
    const double index = material.refractive_index.at(w);
    return (index < 0.99 || index > 4) && loss(material, w) < 1;
  });
  if (odd != light.end()) {
    add("refractive index",
        fmt::format("is {:.3g} at {:.4g} nm, which no clear medium has",
                    material.refractive_index.at(*odd), *odd),
        R"(Check the value, and a table's "columns" and "axis": it must be n, not n - 1 or k.)");
  }
  const std::string give_unit = R"(If it is a coefficient, set its "unit" to "1/m" or "1/cm")";
  const std::optional<Curve>& rayleigh = material.rayleigh_length;
  if (rayleigh && attenuation(*rayleigh, 600) > 2 * attenuation(*rayleigh, 300)) {
    add("Rayleigh length", "falls with the wavelength, though it should rise as its fourth power",
        rayleigh->coefficient ? R"(If it is a length, set its "unit" to "mm" or "m".)"
                              : give_unit + ".");
  }
  const std::optional<Curve>& absorption = material.absorption_length;
  const auto is_short = [&](double w) { return attenuation(*absorption, w) > 1; };
  const std::array visible{400.0, 450.0, 500.0, 550.0, 600.0};
  if (is_bare && absorption && !absorption->x.empty() && !absorption->coefficient &&
      material.refractive_index.at(500) < 2 &&
      std::all_of(visible.begin(), visible.end(), is_short)) {
    add("absorption length", "is below 1 mm for all visible light",
        give_unit + R"(; if it is in metres, to "m".)");
  }
  for (const Reemission& component : material.reemission) {
    if (component.decay_time == 0 || component.decay_time > 1e-4) continue;
    add("decay time", fmt::format("is {:.3g} ns", component.decay_time),
        "Give it in ns, not in seconds.");
  }
}

}  // namespace

void check_units(const CheckContext& context, const MeshUnits& mesh_units, Findings& findings) {
  check_mesh_units(context, mesh_units, findings);
  check_wavelengths(context, findings);
  std::map<std::uint32_t, bool> bare{{context.scene.detector.world, true}};
  for (const Copies& copies : context.items) {
    const Solid& solid = context.scene.solid(copies[0]);
    for (const std::uint32_t medium : {solid.inside, solid.outside.value_or(solid.inside)}) {
      bare[medium] = bare[medium] || !solid.surface;
    }
  }
  for (const LocatedSource& located : context.point_sources) bare[located.location.medium] = true;
  std::vector<double> light = context.grid.wavelengths(~WavelengthSet());
  if (light.empty()) light.push_back(450);
  for (const auto& [medium, is_bare] : bare) {
    check_material(context.material(medium), light, is_bare, findings);
  }
}

}  // namespace aktis::check

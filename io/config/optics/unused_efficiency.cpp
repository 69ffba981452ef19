// Warns of Geant4 surfaces whose EFFICIENCY can never apply, a common mistake in GDML files.
#include <algorithm>
#include <map>
#include <set>

#include "io/config/sections.hpp"

namespace aktis::config {
namespace {

using Type = Geant4Surface::Type;

/// Where a surface is placed, ordered from the place where it can do least to that where it can do
/// most. `without_light`: no light can arrive. `without_index`: no light can pass.
enum class SurfaceUse { nowhere, without_light, within_one_material, without_index, anywhere };

SurfaceUse use_between(const Detector& detector, std::uint32_t from, std::uint32_t to) {
  if (!detector.materials[from].has_index) return SurfaceUse::without_light;
  if (from == to) return SurfaceUse::within_one_material;
  return detector.materials[to].has_index ? SurfaceUse::anywhere : SurfaceUse::without_index;
}

/// The best place of each surface. A skin or a border that a sensor covers does not count.
std::vector<SurfaceUse> uses_of(const Detector& detector) {
  std::vector<SurfaceUse> uses(detector.surfaces.size(),
                               detector.tree ? SurfaceUse::nowhere : SurfaceUse::anywhere);
  if (!detector.tree) return uses;
  const VolumeTree& tree = *detector.tree;
  const auto note = [&uses](const std::optional<std::uint32_t>& surface, SurfaceUse use) {
    if (surface) uses[*surface] = std::max(uses[*surface], use);
  };
  for (const PhysicalVolume& placed : tree.physical) {
    note(placed.sensor, SurfaceUse::anywhere);
    for (const PhysicalVolume::Copy& copy : placed.copies) {
      const LogicalVolume& volume = tree.logical[copy.logical];
      note(volume.sensor, SurfaceUse::anywhere);
      if (placed.sensor || volume.sensor) continue;
      note(volume.skin, detector.materials[volume.material].has_index ? SurfaceUse::anywhere
                                                                      : SurfaceUse::without_index);
    }
  }
  for (const Border& border : tree.borders) {
    const PhysicalVolume &from = tree.physical[border.from], &to = tree.physical[border.to];
    if (to.sensor) continue;
    if (from.copies.size() != 1 || to.copies.size() != 1) {
      note(border.surface, SurfaceUse::anywhere);
    } else if (const LogicalVolume& beyond = tree.logical[to.copies[0].logical]; !beyond.sensor) {
      note(border.surface,
           use_between(detector, tree.logical[from.copies[0].logical].material, beyond.material));
    }
  }
  return uses;
}

/// Whether any light is detected, tried at each point of the curves and between them.
bool detects_any(const Geant4Surface& s) {
  std::vector<double> points{400};
  for (const Curve& curve : {s.efficiency, s.transmittance, s.reflectivity.value_or(Curve{})}) {
    for (const double wavelength : curve.wavelengths()) points.push_back(wavelength);
  }
  std::sort(points.begin(), points.end());
  for (std::size_t i = 1, count = points.size(); i < count; ++i) {
    points.push_back((points[i - 1] + points[i]) / 2);
  }
  return std::any_of(points.begin(), points.end(),
                     [&](double wavelength) { return s.approximate(wavelength).detect > 1e-12; });
}

/// Empty if the efficiency can apply.
std::string why_unused(const Geant4Surface& s, SurfaceUse use) {
  if (s.type == Type::dielectric_dichroic) return "a dichroic surface absorbs nothing";
  if (s.is_back_painted() && !s.gap_index)
    return "a back-painted surface needs a RINDEX of its own";
  if (!detects_any(s)) {
    return s.reflectivity ? "it applies only to absorbed light, and REFLECTIVITY and "
                            "TRANSMITTANCE leave none"
                          : "it applies only to absorbed light, and without a REFLECTIVITY "
                            "below 1 there is none";
  }
  if (use == SurfaceUse::without_light) return "the border leads out of a material without RINDEX";
  if (s.is_bare_dielectric() && use == SurfaceUse::within_one_material) {
    return "a dielectric surface does nothing within one material";
  }
  if (use == SurfaceUse::without_index && (s.is_bare_dielectric() || s.type == Type::coated)) {
    return "a dielectric surface needs a RINDEX behind it";
  }
  return "";
}

}  // namespace

void warn_of_unused_efficiencies(const std::string& file, const Detector& detector,
                                 Warnings& warnings) {
  const std::vector<SurfaceUse> uses = uses_of(detector);
  std::map<std::string, std::set<std::string>> by_cause;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const Surface& surface = detector.surfaces[i];
    const auto* s = std::get_if<Geant4Surface>(&surface.model);
    if (s == nullptr || s->efficiency.maximum() == 0 || uses[i] == SurfaceUse::nowhere) continue;
    const std::string cause = why_unused(*s, uses[i]);
    if (!cause.empty()) by_cause[cause].insert(quote(surface.name));
  }
  for (const auto& [cause, names] : by_cause) {
    warnings.push_back(
        {"efficiency-unused", file,
         fmt::format("the EFFICIENCY of {} can never apply, here or in Geant4: {}{}",
                     join(Words(names.begin(), names.end()), 8), cause,
                     detector.tree ? R"(; correct the surface, or list its volumes under "sensors")"
                                   : "")});
  }
}

}  // namespace aktis::config

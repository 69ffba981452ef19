#include "io/config/optics/unused_efficiency.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "core/base/format.hpp"

namespace aktis::config {
namespace {

using Type = Geant4Surface::Type;
using Finish = Geant4Surface::Finish;

/// Where a surface lies, from the worst place to the best.
enum class Use { nowhere, without_light, within_one_material, without_index, anywhere };

Use use_between(const Detector& detector, std::uint32_t from, std::uint32_t to) {
  if (!detector.materials[from].has_index) return Use::without_light;
  if (from == to) return Use::within_one_material;
  return detector.materials[to].has_index ? Use::anywhere : Use::without_index;
}

/// Each surface's best use. A skin or a border that a sensor covers is none.
std::vector<Use> uses_of(const Detector& detector) {
  std::vector<Use> uses(detector.surfaces.size(), detector.tree ? Use::nowhere : Use::anywhere);
  if (!detector.tree) return uses;
  const VolumeTree& tree = *detector.tree;
  const auto note = [&uses](const std::optional<std::uint32_t>& surface, Use use) {
    if (surface) uses[*surface] = std::max(uses[*surface], use);
  };
  for (const PhysicalVolume& placed : tree.physical) {
    note(placed.sensor, Use::anywhere);
    for (const PhysicalVolume::Copy& copy : placed.copies) {
      const LogicalVolume& volume = tree.logical[copy.logical];
      note(volume.sensor, Use::anywhere);
      if (placed.sensor || volume.sensor) continue;
      note(volume.skin,
           detector.materials[volume.material].has_index ? Use::anywhere : Use::without_index);
    }
  }
  for (const Border& border : tree.borders) {
    const PhysicalVolume &from = tree.physical[border.from], &to = tree.physical[border.to];
    if (to.sensor) continue;
    if (from.copies.size() != 1 || to.copies.size() != 1) {
      note(border.surface, Use::anywhere);
    } else if (const LogicalVolume& beyond = tree.logical[to.copies[0].logical]; !beyond.sensor) {
      note(border.surface,
           use_between(detector, tree.logical[from.copies[0].logical].material, beyond.material));
    }
  }
  return uses;
}

bool detects_any(const Surface& surface, const Geant4Surface& s) {
  std::vector<double> points{400};
  for (const Curve& curve : {s.efficiency, s.transmittance, s.reflectivity.value_or(Curve{})}) {
    for (const double wavelength : curve.wavelengths()) points.push_back(wavelength);
  }
  std::sort(points.begin(), points.end());
  for (std::size_t i = 1, count = points.size(); i < count; ++i) {
    points.push_back((points[i - 1] + points[i]) / 2);
  }
  return std::any_of(points.begin(), points.end(), [&](double wavelength) {
    return approximate_probabilities(surface, wavelength).detect > 1e-12;
  });
}

/// Empty if the efficiency can apply.
std::string cause_of(const Surface& surface, const Geant4Surface& s, Use use) {
  const bool back_painted =
      s.finish == Finish::polished_back_painted || s.finish == Finish::ground_back_painted;
  const bool clear = s.type == Type::dielectric_dielectric &&
                     (s.finish == Finish::polished || s.finish == Finish::ground);
  if (s.type == Type::dielectric_dichroic) return "a dichroic surface absorbs nothing";
  if (back_painted && !s.gap_index) return "a back-painted surface needs a RINDEX of its own";
  if (!detects_any(surface, s)) {
    return s.reflectivity ? "it applies only to absorbed light, and REFLECTIVITY and "
                            "TRANSMITTANCE leave none"
                          : "it applies only to absorbed light, and without a REFLECTIVITY "
                            "below 1 there is none";
  }
  if (use == Use::without_light) return "the border leads out of a material without RINDEX";
  if (clear && use == Use::within_one_material) {
    return "a dielectric surface does nothing within one material";
  }
  if (use == Use::without_index && (clear || s.type == Type::coated)) {
    return "a dielectric surface needs a RINDEX behind it";
  }
  return "";
}

}  // namespace

void warn_of_unused_efficiencies(const std::string& file, const Detector& detector,
                                 Warnings& warnings) {
  const std::vector<Use> uses = uses_of(detector);
  std::map<std::string, std::set<std::string>> by_cause;
  for (std::size_t i = 0; i < uses.size(); ++i) {
    const Surface& surface = detector.surfaces[i];
    const auto* s = std::get_if<Geant4Surface>(&surface.model);
    if (s == nullptr || s->efficiency.maximum() == 0 || uses[i] == Use::nowhere) continue;
    const std::string cause = cause_of(surface, *s, uses[i]);
    if (!cause.empty()) by_cause[cause].insert(quote(surface.name));
  }
  for (const auto& [cause, names] : by_cause) {
    std::string& warning = warnings.emplace_back(file + ": the EFFICIENCY of ");
    warning.append(join(Words(names.begin(), names.end()), 8))
        .append(" can never apply, here or in Geant4: ")
        .append(cause)
        .append(detector.tree ? R"(; correct the surface, or list its volumes under "sensors")"
                              : "");
  }
}

}  // namespace aktis::config

#include "geometry/check/check.hpp"

#include <unordered_map>

#include "geometry/check/context.hpp"
#include "geometry/check/wavelength_coverage.hpp"

namespace aktis {
namespace check {

std::vector<Copies> copies_by_item(const Expansion& expansion) {
  std::vector<Copies> items;
  std::unordered_map<const Item*, std::size_t> indices;
  for (std::uint32_t placed = 0; placed < expansion.solids.size(); ++placed) {
    const auto [entry, added] = indices.try_emplace(expansion.prototype(placed), items.size());
    if (added) items.emplace_back();
    items[entry->second].push_back(placed);
  }
  return items;
}

namespace {

void check_efficiencies(const Detector& detector, const std::vector<Source>& sources,
                        Findings& findings) {
  try {
    require_efficiencies(detector, sources);
  } catch (const InputError& refusal) {
    findings.push_back(
        {Severity::fault, Kind::beyond_table, "", refusal.what(), "Until then, no run starts."});
  }
}

}  // namespace
}  // namespace check

Findings check_detector(Detector detector, const std::vector<Source>& sources,
                        const MeshUnits& mesh_units) {
  using namespace check;
  Findings findings;
  std::set<std::uint32_t> patched = patch_open_solids(detector, findings);
  Warnings repeated_below;
  const Scene scene(std::move(detector), sources, repeated_below);
  const SceneData& data = scene.data();
  Subject subject{data,
                  std::move(patched),
                  copies_by_item(data.expansion),
                  {},
                  Palette(data.detector, sources)};
  for (const Source& source : sources) {
    if (!may_emit(source)) continue;
    if (has_one_position(source) && has_spectrum(source)) {
      subject.emitters.push_back({&source, locate(data, source.position, source.direction)});
    } else {
      subject.has_other_light = true;
    }
  }

  std::vector<Flaw> flaws;
  check_meshes(subject, flaws, findings);
  check_overlaps(subject, findings);
  check_units(subject, mesh_units, findings);
  const Reach reach = find_reach(subject);
  check_rims(subject, reach, flaws, findings);
  const Paths paths = follow_paths(subject);
  check_sides(subject, reach, paths, std::move(flaws), findings);
  check_light(subject, reach, paths, findings);
  check_efficiencies(data.detector, sources, findings);

  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::pair(a.severity, a.kind) < std::pair(b.severity, b.kind);
  });
  return findings;
}

}  // namespace aktis

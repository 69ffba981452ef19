#include "geometry/check/check.hpp"

#include <array>
#include <unordered_map>

#include "geometry/check/context.hpp"
#include "geometry/check/wavelength_coverage.hpp"

namespace aktis {

const char* name_of(Finding::Severity severity) {
  return severity == Finding::Severity::fault ? "fault" : "note";
}

const char* name_of(Finding::Kind kind) {
  constexpr std::array names{"units",
                             "hole",
                             "no_volume",
                             "flipped_edges",
                             "nonmanifold_edges",
                             "self_crossing",
                             "inside_out",
                             "overlap",
                             "contradiction",
                             "opaque_source",
                             "ambiguous_source",
                             "unreachable_sensor",
                             "beyond_table",
                             "incomplete"};
  static_assert(names.size() == static_cast<std::size_t>(Finding::Kind::incomplete) + 1);
  return names[static_cast<std::size_t>(kind)];
}

namespace check {

Finding finding_about(const Expansion& expansion, std::uint32_t placed, const Vec3d& position,
                      Finding finding) {
  finding.where = expansion.solids[placed].item->where;
  finding.message = expansion.label(placed) + " " + finding.message;
  finding.solids.insert(finding.solids.begin(), expansion.solids[placed].solid->name);
  finding.position = position;
  return finding;
}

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

}  // namespace check

Findings check_detector(Detector detector, const std::vector<Source>& sources,
                        const MeshUnits& mesh_units) {
  using namespace check;
  Findings findings;
  std::set<std::uint32_t> patched = patch_open_solids(detector, findings);
  Warnings ignored;  // the checks report the same defects, in more detail
  const Scene scene(std::move(detector), sources, ignored);
  const SceneData& data = scene.data();
  const WavelengthGrid grid(data.detector, sources);
  CheckContext context{data, std::move(patched), copies_by_item(data.expansion), {}, grid};
  for (const Source& source : sources) {
    if (!may_emit(source)) continue;
    if (has_one_position(source) && has_spectrum(source)) {
      context.point_sources.push_back({&source, locate(data, source.position, source.direction)});
    } else {
      context.has_other_sources = true;
    }
  }

  std::vector<SheetDefect> defects;
  check_meshes(context, defects, findings);
  check_overlaps(context, findings);
  check_units(context, mesh_units, findings);
  const Reachability reach = find_reachability(context);
  check_open_edges(context, reach, defects, findings);
  const LightPaths paths = sample_light_paths(context);
  check_media(context, reach, paths, std::move(defects), findings);
  check_sources_and_sensors(context, reach, paths, findings);
  try {
    require_efficiencies(data.detector, sources);
  } catch (const InputError& refusal) {
    findings.push_back(
        {Severity::fault, Kind::beyond_table, refusal.what(), "Until then, no run starts."});
  }

  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::pair(a.severity, a.kind) < std::pair(b.severity, b.kind);
  });
  return findings;
}

}  // namespace aktis

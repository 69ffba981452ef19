// What the checks share, and the checks themselves in the order in which they run.
#pragma once

#include <map>
#include <set>

#include "core/base/format.hpp"
#include "geometry/check/check.hpp"
#include "geometry/check/wavelength_set.hpp"
#include "geometry/scene/locate.hpp"

namespace aktis::check {

using Kind = Finding::Kind;
using Severity = Finding::Severity;

inline Severity fault_if(bool condition) { return condition ? Severity::fault : Severity::note; }

/// Completes a finding about a placed solid. The solid's label is put before the message.
Finding finding_about(const Expansion& expansion, std::uint32_t placed, const Vec3d& position,
                      Finding finding);

/// If `first` has a finding for `key`, counts a repeat of it and returns true. Otherwise it notes
/// that the next finding to be appended is the one for `key`.
template <class Key>
bool count_repeat(std::map<Key, std::size_t>& first, const Key& key, Findings& findings) {
  const auto [entry, added] = first.try_emplace(key, findings.size());
  if (!added) ++findings[entry->second].count;
  return !added;
}

/// The placed solids that one item makes, which share its shape and media.
using Copies = std::vector<std::uint32_t>;

/// The placed solids grouped by item, in the order of their first copies.
std::vector<Copies> copies_by_item(const Expansion& expansion);

/// Reports the meshes that are used as solids, but are open or enclose no volume. Each has its
/// holes capped, or else is left out, so that the other checks can go on. Returns the shapes that
/// it patched.
std::set<std::uint32_t> patch_open_solids(Detector& detector, Findings& findings);

struct LocatedSource {
  const Source* source;
  PointLocation location;
};

struct CheckContext {
  const SceneData& scene;
  std::set<std::uint32_t> patched;  ///< the shapes whose holes were capped
  std::vector<Copies> items;
  std::vector<LocatedSource> point_sources;  ///< the sources whose light starts at one point
  WavelengthGrid grid;
  bool has_other_sources = false;  ///< whose light may start anywhere

  const Item* item(std::uint32_t placed) const { return scene.expansion.prototype(placed); }
  const Mesh* mesh(std::uint32_t placed) const {
    return std::get_if<Mesh>(&scene.detector.shapes[scene.solid(placed).shape]);
  }
  /// Null unless the solid is an exact sheet of revolution.
  const CsgSolid* exact_sheet(std::uint32_t placed) const {
    const auto* csg = std::get_if<CsgSolid>(&scene.detector.shapes[scene.solid(placed).shape]);
    return csg != nullptr && csg->is_sheet() ? csg : nullptr;
  }
  const Material& material(std::uint32_t index) const { return scene.detector.materials[index]; }
  std::string medium_name(std::uint32_t index) const { return quote(material(index).name); }
  /// Whether the solid's own surface detects. A channel that only detects through the skin of a
  /// neighbour, in an explicit hierarchy, is not a sensor.
  bool is_sensor(std::uint32_t placed) const {
    const std::optional<std::uint32_t>& surface = scene.solid(placed).surface;
    return surface && scene.tables.sides[placed].channel != none &&
           can_detect(scene.detector.surfaces[*surface]);
  }
  /// Whether the solid is a sheet with a different medium on each side.
  bool divides_media(std::uint32_t placed) const {
    const Solid& solid = scene.solid(placed);
    return solid.outside && *solid.outside != solid.inside;
  }
  /// Whether `a` and `b` are the two media of a sheet that divides them. `placed` may be none.
  bool swaps(std::uint32_t placed, std::uint32_t a, std::uint32_t b) const {
    if (placed == none || !divides_media(placed)) return false;
    const Solid& solid = scene.solid(placed);
    return std::minmax(solid.inside, *solid.outside) == std::minmax(a, b);
  }
  /// Sheets may divide what an opaque wall holds, as a liquid's surface does. The wall's `inside`
  /// then fits only one part, but no light comes through the wall to take it. `placed` may be none.
  bool is_opaque_wall(std::uint32_t placed) const {
    if (placed == none) return false;
    const Solid& wall = scene.solid(placed);
    return !wall.outside && wall.surface && grid.transmitted(*wall.surface).none();
  }
};

/// A defect that is smaller than this share of its solid's size is only worth a note.
inline constexpr double negligible_size = 1e-3;

/// A defect of a sheet that accounts for contradictions between its two media.
struct SheetDefect {
  std::uint32_t placed;
  Finding finding;  ///< a note becomes a fault if it proves to matter
};

/// The middle of a stretch of a sheet's open edge, with unit vectors across it.
struct OpenEdge {
  Vec3d point, normal, outward;
  double length;
  double breadth;  ///< how far the sheet goes on behind the edge

  OpenEdge placed(const Transform& t) const {
    return {t.to_outer(point), t.rotation * normal, t.rotation * outward, length, breadth};
  }
};

/// In the shape's own frame; none for a closed shape.
std::vector<OpenEdge> open_edges_of(const Shape& shape);

/// Findings about sheets that divide media go to `defects`, and the rest to `findings`.
void check_meshes(const CheckContext& context, std::vector<SheetDefect>& defects,
                  Findings& findings);
void check_overlaps(const CheckContext& context, Findings& findings);
void check_units(const CheckContext& context, const MeshUnits& mesh_units, Findings& findings);

/// The wavelengths that may get to each volume and placed solid. This is an overestimate, so what
/// it leaves dark is dark.
struct Reachability {
  std::vector<WavelengthSet> in_volume;
  std::vector<WavelengthSet> on_solid;  ///< complete only for sensors
};

Reachability find_reachability(const CheckContext& context);

/// Whether it is known that no light gets into a volume, or through `length` of a medium in it.
inline bool is_dark(const CheckContext& context, const Reachability& reach, std::uint32_t volume,
                    std::uint32_t medium, double length) {
  const WavelengthSet& light = reach.in_volume[volume];
  return !context.point_sources.empty() &&
         (light.none() || context.grid.least_loss(medium, light) * length > opaque_depth);
}

/// Finds the open edges of sheets round which one medium runs into the other.
void check_open_edges(const CheckContext& context, const Reachability& reach,
                      std::vector<SheetDefect>& defects, Findings& findings);

/// A ray segment that ends on a face which expects another medium than the ray's.
struct MediumMismatch {
  std::uint32_t from, to;  ///< placed solids; `from` is none if no face gave the medium
  std::uint32_t medium, expected;
  Vec3d position;  ///< on `to`
  /// How strongly it shows that results will be wrong, in ascending order.
  enum class Strength {
    narrow,  ///< parallel rays beside it find no mismatch
    dark,    ///< no light gets there
    broad,   ///< parallel rays beside it find the same mismatch, or a crossing causes it
    lit,     ///< a ray from a source met it
  } strength;
  bool crosses = false;  ///< its cause is that the sheet `to` crosses the surface of `from`
};

/// One mismatch for each sheet and closed solid that cross, if the sheet's media fit on only one
/// side of the solid's surface.
std::vector<MediumMismatch> find_sheet_crossings(const CheckContext& context,
                                                 const Reachability& reach);

/// What a sample of rays from the sources met. This underestimates where light goes.
struct LightPaths {
  std::vector<MediumMismatch> mismatches;
  std::set<const Item*> detecting;  ///< the sensors that were reached by light that they detect
};

LightPaths sample_light_paths(const CheckContext& context);

/// Reports the defects, and the contradictions that they do not account for.
void check_media(const CheckContext& context, const Reachability& reach, const LightPaths& paths,
                 std::vector<SheetDefect> defects, Findings& findings);

/// Checks that light gets away from the sources, and to the sensors.
void check_sources_and_sensors(const CheckContext& context, const Reachability& reach,
                               const LightPaths& paths, Findings& findings);

}  // namespace aktis::check

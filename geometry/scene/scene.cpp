#include "geometry/scene/scene.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "core/base/assert.hpp"
#include "geometry/scene/build_steps.hpp"
#include "geometry/scene/locate.hpp"

namespace aktis {
namespace {

/// The largest coordinate in the frame of any curved surface of a CSG solid. It is far above the
/// scene's own where a small solid is cut from a huge one.
double reach_of_surfaces(const SceneData& scene) {
  double reach = 0;
  for (const Body& body : scene.bodies) {
    if (!body.is_csg()) continue;
    for (const ExactSurface& surface : body.boundary().surfaces) {
      if (surface.kind == ExactSurface::Kind::plane) continue;
      reach = std::max(reach, norm(surface.to_own.shift) / surface.stretch);
    }
  }
  return reach;
}

void bound_world(SceneData& scene) {
  Bounds all;
  for (std::uint32_t i = 0; i < scene.expansion.solids.size(); ++i) {
    all.add(scene.world_bounds(i));
    if (all.extent() > 10 * limits::coordinate) {
      throw InputError(scene.expansion.solids[i].item->where,
                       "its placements add up to more than 1e10 mm from the origin");
    }
  }
  all.add(scene.light);
  if (all.empty()) all.add(Vec3d{});
  scene.world = all.padded(1);
  scene.tables.bump_distance =
      static_cast<float>(0x1p-40 * std::max(scene.world.extent(), reach_of_surfaces(scene) / 8));
  // Geant4 takes any gap above 1e-9 mm for real, and its users rely on that.
  scene.least_tolerance =
      std::max(scene.detector.tree ? 1e-9 : 1e-6, 4.0 * scene.tables.bump_distance);
}

/// The media on the two sides of a solid; `around` is the medium of its mother.
std::pair<std::uint32_t, std::uint32_t> inside_and_outside(const SceneData& scene,
                                                           std::uint32_t placed,
                                                           std::uint32_t around) {
  const Solid& solid = scene.solid(placed);
  if (!solid.outside) return {solid.inside, around};
  if (scene.body(placed).flipped()) return {*solid.outside, solid.inside};
  return {solid.inside, *solid.outside};
}

void fill_volume_table(SceneData& scene) {
  GeometryTables& tables = scene.tables;
  for (const Nesting::VolumeInfo& volume : scene.nesting.volumes) {
    const bool is_world = volume.solid == none;
    Volume record{};
    record.solid = volume.solid;
    record.medium =
        is_world ? scene.detector.world : inside_and_outside(scene, volume.solid, none).first;
    record.first_overlapping = static_cast<std::uint32_t>(tables.overlapping_volumes.size());
    record.overlapping_count = static_cast<std::uint32_t>(volume.overlapping_volumes.size());
    for (const auto i : volume.overlapping_volumes) tables.overlapping_volumes.push_back(i);
    const double slack = is_world ? 0 : 2 * scene.nesting.solids[volume.solid].tolerance;
    const Bounds box = is_world ? scene.world : scene.world_bounds(volume.solid).padded(slack);
    const Bounds padded = box.padded(0x1p-21 * scene.world.extent());  // for the rounding to float
    record.lower = cast<float>(padded.lower);
    record.upper = cast<float>(padded.upper);
    tables.volumes.push_back(record);
  }
}

void fill_sides_table(SceneData& scene) {
  for (std::uint32_t i = 0; i < scene.expansion.solids.size(); ++i) {
    const Solid& solid = scene.solid(i);
    const Nesting::SolidInfo& nested = scene.nesting.solids[i];
    AKTIS_ASSERT(nested.mother < nested.volume);  // mothers are numbered before their daughters
    const auto [inside, outside] =
        inside_and_outside(scene, i, scene.tables.volumes[nested.mother].medium);
    const bool bodies = nested.volume != none && scene.body(i).has_bodies();
    const std::uint32_t bits =
        (solid.outside ? Sides::declared : 0) |
        (nested.all_faces_in_contact || (bodies && scene.body(i).has_overlapping_bodies())
             ? Sides::contact
             : 0) |
        (bodies ? Sides::bodies : 0) | (bodies && scene.body(i).has_folds() ? Sides::folds : 0) |
        (scene.detector.tree ? Sides::in_hierarchy : 0) |
        (nested.shares_space ? Sides::overlaps : 0) | (nested.protrudes ? Sides::protrudes : 0);
    scene.tables.sides.push_back({inside, outside, none, none, nested.volume, nested.mother, bits,
                                  static_cast<float>(nested.tolerance)});
    scene.tables.sides.back().contact_faces = nested.faces;
  }
}

/// Without an explicit hierarchy, a solid has one surface for light from either side. The solids
/// whose surface detects become the channels, in the order of placement. `detects` is indexed by
/// surface.
void assign_surfaces_and_channels(SceneData& scene, const std::vector<bool>& detects) {
  for (std::uint32_t i = 0; i < scene.expansion.solids.size(); ++i) {
    Sides& sides = scene.tables.sides[i];
    sides.surface = scene.solid(i).surface.value_or(none);
    if (sides.surface == none || !detects[sides.surface]) continue;
    sides.channel = static_cast<std::uint32_t>(scene.channels.size());
    scene.channels.push_back({i, scene.expansion.to_world(i)});
  }
}

void collect_statistics(SceneData& scene) {
  SceneStatistics& statistics = scene.statistics;
  statistics.placed_solids = scene.expansion.solids.size();
  std::vector<bool> seen(scene.detector.shapes.size());
  for (const PlacedSolid& placed : scene.expansion.solids) {
    const std::uint32_t shape = placed.solid->shape;
    const auto count = [&](std::size_t faces, std::uint64_t& once, std::uint64_t& all) {
      all += faces;
      if (!seen[shape]) once += faces;
    };
    if (const auto* mesh = std::get_if<Mesh>(&scene.detector.shapes[shape])) {
      count(mesh->triangles.size(), statistics.triangles, statistics.placed_triangles);
    } else {
      const Body& body = scene.bodies[shape];
      count(body.is_csg() ? body.boundary().faces.size() : body.faces().size(),
            statistics.exact_faces, statistics.placed_exact_faces);
    }
    seen[shape] = true;
  }
  scene.tables.view([&](const char* /*label*/, const auto& values) {
    statistics.bytes += values.size() * sizeof(values[0]);
    return values.data();
  });
}

void warn_of_self_crossings(const SceneData& scene, Warnings& warnings) {
  for (std::uint32_t i = 0; i < scene.expansion.solids.size(); ++i) {
    const PlacedSolid& placed = scene.expansion.solids[i];
    const std::optional<Vec3d>& point = scene.body(i).self_crossing();
    if (placed.copy > 0 || placed.solid->outside || !point) continue;
    warnings.push_back(
        {"mesh-self-crossing", placed.item->where,
         fmt::format(
             "the mesh of {} crosses itself near {}; it is taken as the union of its pieces, which "
             "is slow. Unite them, and mend any face that is folded through another.",
             scene.expansion.label(i),
             position_text(scene.expansion.to_world(i).to_outer(*point)))});
  }
}

/// One warning for each pair of items, however many of their copies overlap.
void warn_of_overlaps(const SceneData& scene, Warnings& warnings) {
  constexpr std::size_t max_warnings = 10;
  const auto items = [&](const Overlap& overlap) {
    return std::pair(scene.expansion.solids[overlap.smaller].item,
                     scene.expansion.solids[overlap.larger].item);
  };
  std::map<std::pair<const Item*, const Item*>, std::size_t> counts;
  std::vector<Overlap> firsts;
  for (const Overlap& overlap : scene.nesting.overlaps) {
    if (overlap.passage != Passage::not_a_passage) continue;
    if (counts[items(overlap)]++ == 0) firsts.push_back(overlap);
  }
  for (std::size_t i = 0; i < std::min(max_warnings, firsts.size()); ++i) {
    const Overlap& overlap = firsts[i];
    const std::size_t copies = counts[items(overlap)];
    warnings.push_back(
        {"solids-overlap", items(overlap).first->where,
         fmt::format("{0} {1} {2} at {3}{4}; the space that they share is taken as {0}. Move or "
                     "resize one of them if that is not meant.",
                     scene.expansion.label(overlap.smaller), overlap.verb(),
                     scene.expansion.label(overlap.larger), position_text(overlap.where),
                     copies > 1 ? fmt::format(", one of {} such pairs", copies) : "")});
  }
  if (firsts.size() > max_warnings) {
    warnings.push_back(
        {"more-overlaps", "",
         fmt::format("{} more pairs of items overlap.", firsts.size() - max_warnings)});
  }
}

/// Real GDML files have many overlaps, so there is one warning for all siblings that overlap, and
/// one for all daughters that protrude.
void warn_of_explicit_overlaps(const SceneData& scene, Warnings& warnings) {
  const std::vector<Overlap>& overlaps = scene.nesting.overlaps;
  for (const bool protrudes : {false, true}) {
    const auto is_kind = [&](const Overlap& overlap) { return overlap.protrudes == protrudes; };
    const auto first = std::find_if(overlaps.begin(), overlaps.end(), is_kind);
    if (first == overlaps.end()) continue;
    const auto more = std::count_if(first + 1, overlaps.end(), is_kind);
    warnings.push_back(
        {protrudes ? "daughter-protrudes" : "siblings-overlap", scene.detector.tree->where,
         fmt::format("{} {} {} at {}{}; as in Geant4, light {}.",
                     scene.expansion.label(first->smaller), first->verb(),
                     scene.expansion.label(first->larger), position_text(first->where),
                     more > 0 ? fmt::format(", one of {} such pairs", more + 1) : "",
                     protrudes ? "enters a daughter only within its mother"
                               : "stays in the one that it entered first")});
  }
}

Nesting find_nesting(const SceneData& scene) {
  const std::optional<VolumeTree>& tree = scene.detector.tree;
  return tree ? nest_explicit(*tree, scene.expansion, scene.bodies, scene.least_tolerance)
              : nest(scene.expansion, scene.bodies, scene.least_tolerance);
}

/// Builds everything that kernels read, from the placed solids and their nesting.
void build_tables(SceneData& scene, const BvhBuilder& builder, Warnings& warnings) {
  AKTIS_EXPECT(scene.nesting.solids.size() == scene.expansion.solids.size());
  const bool is_explicit = scene.detector.tree.has_value();
  std::vector<bool> detects;
  detects.reserve(scene.detector.surfaces.size());
  for (const Surface& surface : scene.detector.surfaces) detects.push_back(can_detect(surface));
  for (const Transform& frame : scene.expansion.frames) scene.tables.frames.push_back({frame});
  fill_volume_table(scene);
  fill_sides_table(scene);
  assign_face_tolerances(scene);
  (is_explicit ? assign_explicit_surfaces : assign_surfaces_and_channels)(scene, detects);
  build_bvhs(scene, builder);
  infer_outside_media(scene);
  build_neighbour_maps(scene);
  compute_safety_bounds(scene);
  collect_statistics(scene);
  warn_of_self_crossings(scene, warnings);
  (is_explicit ? warn_of_explicit_overlaps : warn_of_overlaps)(scene, warnings);
}

/// Undoes build_tables, except for the tables that the bottom-level BVHs may reuse.
void clear_tables(SceneData& scene) {
  GeometryTables old = std::exchange(scene.tables, {});
  scene.tables.nodes = std::move(old.nodes);
  scene.tables.entry_cells = std::move(old.entry_cells);
  scene.tables.triangle_pairs = std::move(old.triangle_pairs);
  scene.tables.exact_triangle_pairs = std::move(old.exact_triangle_pairs);
  scene.tables.primitives = std::move(old.primitives);
  scene.tables.patch_of_pair = std::move(old.patch_of_pair);
  scene.tables.patches = std::move(old.patches);
  scene.tables.surfaces = std::move(old.surfaces);
  scene.tables.trims = std::move(old.trims);
  scene.tables.float_surfaces = std::move(old.float_surfaces);
  scene.tables.float_patches = std::move(old.float_patches);
  scene.tables.bump_distance = old.bump_distance;
  scene.channels.clear();
  scene.statistics = {};
}

}  // namespace

Scene::Scene(Detector detector, const std::vector<Source>& sources, Warnings& warnings,
             const BvhBuilder& builder)
    : data_(std::make_unique<SceneData>()) {
  SceneData& scene = *data_;
  scene.detector = std::move(detector);
  scene.expansion = expand(scene.detector);
  if (scene.detector.tree) scene.detector.world = scene.solid(0).inside;
  for (const Source& source : sources) {
    for (const Vec3d& corner : bounding_points(source)) scene.light.add(corner);
  }
  // A primitive gets a proxy mesh only if closed forms cannot tell an overlap from a contact.
  const int segments = scene.detector.shapes.size() <= 1000 ? 96 : 16;
  scene.bodies.reserve(scene.detector.shapes.size());
  for (const Shape& shape : scene.detector.shapes)
    scene.bodies.emplace_back(shape, segments, builder);
  bound_world(scene);
  scene.nesting = find_nesting(scene);
  build_tables(scene, builder, warnings);
}

void Scene::move(const std::vector<Move>& moves, Warnings& warnings, const BvhBuilder& builder) {
  SceneData& scene = *data_;
  const std::vector<Move> back = apply_moves(moves, scene.detector);
  try {
    scene.expansion = expand(scene.detector);
    bound_world(scene);
    scene.nesting = find_nesting(scene);
  } catch (const InputError&) {
    apply_moves(back, scene.detector);
    scene.expansion = expand(scene.detector);
    bound_world(scene);
    throw;
  }
  clear_tables(scene);
  build_tables(scene, builder, warnings);
}

Scene::Scene(Scene&&) noexcept = default;
Scene& Scene::operator=(Scene&&) noexcept = default;
Scene::~Scene() = default;

const Detector& Scene::detector() const { return data_->detector; }
const SceneStatistics& Scene::statistics() const { return data_->statistics; }
const std::vector<Channel>& Scene::channels() const { return data_->channels; }
const Solid& Scene::solid(std::uint32_t placed) const { return data_->solid(placed); }

std::vector<PathStep> Scene::path(std::uint32_t placed) const {
  std::vector<PathStep> steps;
  const std::optional<VolumeTree>& tree = data_->detector.tree;
  while (tree && placed != none) {
    const VolumeOrigin& origin = data_->expansion.origins[placed];
    steps.push_back({origin.physical, origin.copy, origin.in(*tree).number});
    placed = origin.mother;
  }
  std::reverse(steps.begin(), steps.end());
  return steps;
}

}  // namespace aktis

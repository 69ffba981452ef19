// Builds the face-neighbour maps. Each face is cut into regions that no other surface crosses. The
// robust path, which needs the scene's BVHs, then gives one answer in each region.
#include <map>
#include <queue>

#include "geometry/navigation/boundary/robust_path.hpp"
#include "geometry/scene/build_steps.hpp"
#include "geometry/scene/contact/curved_partition.hpp"
#include "geometry/scene/contact/face_separators.hpp"

namespace aktis {
namespace {

/// In the units of NeighbourMaps::budget.
constexpr std::int64_t max_work = 1 << 22, work_of_a_ray = 16;

/// Light in a material without an index ends before it meets any face.
bool carries_light(const SceneData& scene, std::uint32_t medium) {
  return scene.detector.materials[medium].has_index;
}

/// How many roots a solid has in the table of maps. It is also the solid's cost in the budget, for
/// which no primitive counts as less than a box.
std::uint32_t root_count(const Body& body) {
  if (!body.primitive()) return 2 * body.leaves().leaves();
  return std::max(body.primitive()->face_count(), Box::Prepared::face_count());
}

/// The flat faces of a placed solid that are in contact, in its own frame.
std::vector<FlatFace> flat_contacts(const SceneData& scene, std::uint32_t placed) {
  const Body& body = scene.body(placed);
  const Sides& sides = scene.tables.sides[placed];
  const bool all = (sides.bits & Sides::contact) != 0;
  std::vector<FlatFace> faces;
  for (const SolidFace& face : body.faces()) {
    if (!face.outline.empty() && (all || (sides.contact_faces & face_bit(face.number)) != 0)) {
      faces.push_back({static_cast<std::uint32_t>(face.number), face.outline, face.point});
    }
  }
  if (body.primitive()) return faces;
  const std::vector<bool>& contact = scene.nesting.contact[scene.solid(placed).shape];
  for (std::uint32_t pair = 0; pair < contact.size(); ++pair) {
    for (int half = 0; half < body.triangle_count(pair) && (all || contact[pair]); ++half) {
      const Triangle triangle = body.triangle(pair, half);
      faces.push_back({2 * pair + half, {triangle.corner.begin(), triangle.corner.end()}});
    }
  }
  return faces;
}

class NeighbourMapBuilder {
 public:
  NeighbourMapBuilder(const SceneData& scene, NeighbourMaps& maps)
      : scene_(scene),
        maps_(maps),
        geometry_(scene.host_view()),
        bump_distance_(geometry_.bump_distance),
        solids_(scene, geometry_.edge_zone()),
        tangents_(scene, solids_) {}

  /// Returns the root of the face's map.
  std::uint32_t map_face(std::uint32_t placed, const FlatFace& flat) {
    std::optional<SeparatedFace> face =
        find_separators(scene_, solids_, tangents_, placed, flat, maps_.budget);
    if (!face) return 0;
    has_tangents_ = face->has_tangents;
    std::optional<Vec3d> known_point;
    if (flat.point && face->separators.empty())
      known_point = scene_.expansion.to_world(placed).to_outer(*flat.point);
    const Vec3d normal = face->normal;
    const auto make_region = [&](const Vec3d& point) {
      return probe(placed, known_point.value_or(point), normal);
    };
    return partition_face(face->corners, normal, std::move(face->separators), make_region, maps_);
  }

  std::vector<CurvedMap> map_curved(const std::vector<std::uint32_t>& solids) {
    has_tangents_ = false;
    const auto make_region = [&](std::uint32_t placed, const Vec3d& point, const Vec3d& normal) {
      return probe(placed, point, normal);
    };
    return map_curved_faces(scene_, solids_, solids, make_region, maps_);
  }

 private:
  /// The region around a point of a face, whose outward normal is given.
  NeighbourMapNode probe(std::uint32_t placed, const Vec3d& point, const Vec3d& normal) {
    const std::optional<Primitive>& primitive = scene_.body(placed).primitive();
    if (primitive &&
        primitive->depth(scene_.expansion.to_world(placed).to_local(point)) < -bump_distance_)
      return {};
    if (has_tangents_ && tangents_.any_near(point, normal)) return {};
    const Sides& sides = geometry_.sides[placed];
    const std::uint32_t out = store_crossing(sides.volume, sides.inside, point, normal);
    return NeighbourMapNode::region(out,
                                    store_crossing(sides.mother, sides.outside, point, -normal));
  }

  /// Runs the robust path through a point of the face, and returns the index of the stored result.
  /// Returns 0 unless every hit there is flush with the face.
  std::uint32_t store_crossing(std::uint32_t volume, std::uint32_t medium, const Vec3d& point,
                               const Vec3d& towards) {
    if (!carries_light(scene_, medium)) return 0;
    maps_.budget -= work_of_a_ray;
    const Vec3f direction = cast<float>(towards);
    const double t = 16 * bump_distance_;
    const BoundaryCrossing p =
        find_crossing_robustly(geometry_, {fma(-t, cast<double>(direction), point), direction},
                               volume, medium, t - bump_distance_, t + bump_distance_);
    const bool flush = std::abs(p.before + bump_distance_ - t) <= bump_distance_ / 8 &&
                       std::abs(p.after - bump_distance_ - t) <= bump_distance_ / 8;
    const bool escapes = p.kind == BoundaryCrossing::Kind::escape;
    if ((p.kind != BoundaryCrossing::Kind::boundary && !escapes) || !flush || !(p.shift == Vec3f{}))
      return 0;
    const auto [known, is_new] =
        crossing_indices_.try_emplace({volume, medium, p.volume, p.medium, p.solid, p.surface,
                                       p.channel, has_tangents_ ? 1U : 0U},
                                      static_cast<std::uint32_t>(maps_.stored_crossings.size()));
    if (is_new) {
      maps_.stored_crossings.push_back({volume, medium, p.volume, p.medium, p.solid, p.surface,
                                        p.channel, escapes, has_tangents_});
    }
    return known->second;
  }

  const SceneData& scene_;
  NeighbourMaps& maps_;
  GeometryView geometry_;
  double bump_distance_;
  SolidTree solids_;
  TangentFinder tangents_;
  bool has_tangents_ = false;  ///< on the face in hand
  std::map<std::array<std::uint32_t, 8>, std::uint32_t> crossing_indices_;
};

/// For a box, at least the area of its largest face. It is less for a solid with more faces.
double face_size(const SceneData& scene, std::uint32_t placed) {
  return scene.body(placed).bounds().area() * Box::Prepared::face_count() /
         root_count(scene.body(placed));
}

/// A face that waits for its map. The largest comes first.
struct PendingFace {
  double area;
  std::size_t solid;  ///< its place among the solids to map
  FlatFace face;

  bool operator<(const PendingFace& other) const {
    return std::tuple(area, other.solid, other.face.number) <
           std::tuple(other.area, solid, face.number);
  }
};

/// The closed solids in contact that light may meet, those with the largest faces first. The meshes
/// of items are left out: they are mostly curved, or rounded so that they are never quite flush.
/// So are planes of wires, whose faces are not those of their slab.
std::vector<std::uint32_t> solids_to_map(const SceneData& scene) {
  std::vector<std::uint32_t> solids;
  for (std::uint32_t i = 0; i < scene.tables.sides.size(); ++i) {
    const Sides& sides = scene.tables.sides[i];
    const bool can_be_mapped =
        (scene.detector.tree || !scene.body(i).is_mesh()) && !scene.body(i).is_wires();
    if (can_be_mapped && sides.tolerance > 0 && sides.volume != none &&
        (carries_light(scene, sides.inside) || carries_light(scene, sides.outside))) {
      solids.push_back(i);
    }
  }
  std::stable_sort(solids.begin(), solids.end(), [&](std::uint32_t a, std::uint32_t b) {
    return face_size(scene, a) > face_size(scene, b);
  });
  return solids;
}

}  // namespace

void build_neighbour_maps(SceneData& scene) {
  const std::vector<std::uint32_t> solids = solids_to_map(scene);
  if (solids.empty()) return;
  NeighbourMaps maps;
  NeighbourMapBuilder builder(scene, maps);
  std::vector<std::vector<std::uint32_t>> roots(solids.size());
  const auto roots_of = [&](std::size_t i) -> std::vector<std::uint32_t>& {
    roots[i].resize(root_count(scene.body(solids[i])));
    return roots[i];
  };

  // Flat faces and curved ones have a budget each.
  maps.budget = max_work;
  std::priority_queue<PendingFace> pending;
  for (std::size_t next = 0; (next < solids.size() || !pending.empty()) && maps.budget > 0;) {
    if (next < solids.size() &&
        (pending.empty() || pending.top().area < face_size(scene, solids[next]))) {
      maps.budget -= root_count(scene.body(solids[next]));
      for (FlatFace& face : flat_contacts(scene, solids[next])) {
        pending.push({0.5 * norm(area_normal(face.corners)), next, std::move(face)});
      }
      ++next;
      continue;
    }
    const PendingFace& largest = pending.top();
    roots_of(largest.solid)[largest.face.number] =
        builder.map_face(solids[largest.solid], largest.face);
    pending.pop();
  }
  maps.budget = max_work;
  for (const CurvedMap& map : builder.map_curved(solids))
    roots_of(map.solid)[map.number] = map.root;

  // Solids are linked to their maps only now, so that the robust path has used none so far.
  GeometryTables& tables = scene.tables;
  for (std::size_t i = 0; i < solids.size(); ++i) {
    if (std::all_of(roots[i].begin(), roots[i].end(), [](std::uint32_t root) { return root == 0; }))
      continue;
    tables.sides[solids[i]].first_neighbour_map =
        static_cast<std::uint32_t>(tables.neighbour_maps.size());
    tables.neighbour_maps.insert(tables.neighbour_maps.end(), roots[i].begin(), roots[i].end());
  }
  tables.neighbour_map_nodes = std::move(maps.nodes);
  tables.stored_crossings = std::move(maps.stored_crossings);
}

}  // namespace aktis

// Builds the face-neighbour maps. What lies beyond a face changes only where some surface
// stands on it or passes through it. Those places are its separators. The robust path, which needs
// the scene's BVHs, gives one answer in each region between them.
#include <map>
#include <queue>

#include "geometry/navigation/boundary/robust_path.hpp"
#include "geometry/scene/build_steps.hpp"
#include "geometry/scene/contact/curved_partition.hpp"
#include "geometry/scene/contact/face_partition.hpp"

namespace aktis {
namespace {

/// In the units of NeighbourMaps::budget.
constexpr std::int64_t max_work = 1 << 22, work_of_a_ray = 16;
constexpr std::size_t max_separators = 1 << 12;
constexpr int csg_segments = 64;  ///< of the facets that stand for a curved face of a CSG solid

/// A flat face in contact, wound about its outward normal.
struct FlatFace {
  std::uint32_t number;  ///< as in FaceHit
  ConvexPolygon corners;
};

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
      faces.push_back({static_cast<std::uint32_t>(face.number), face.outline});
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

/// Whether a triangle of Body::facets() lies in the solid's true surface, and is not a chord of it.
bool is_true_facet(const Body& body, const Triangle& triangle) {
  const auto lies_in = [&](const SolidFace& face) {
    const auto* plane = std::get_if<PlaneSurface>(&face.surface);
    if (plane == nullptr || face.outline.empty()) return false;
    const Interval depths = plane->depths(triangle);
    return depths.lower == 0 && depths.upper == 0;
  };
  return !body.is_curved_primitive() ||
         std::any_of(body.faces().begin(), body.faces().end(), lies_in);
}

/// A face's plane and box, in some frame.
struct Footprint {
  Vec3d normal;
  double height;
  Bounds bounds;

  Footprint(const ConvexPolygon& corners, const Vec3d& unit_normal, const Transform& to_frame)
      : normal(to_frame.rotation * unit_normal),
        height(dot(normal, to_frame.to_outer(corners[0]))) {
    for (const Vec3d& corner : corners) bounds.add(to_frame.to_outer(corner));
  }

  bool meets(const Bounds& box) const {
    return box.overlaps(bounds) &&
           std::abs(dot(normal, box.centre()) - height) <= 0.5 * dot(absolute(normal), box.size());
  }
};

class NeighbourMapBuilder {
 public:
  NeighbourMapBuilder(const SceneData& scene, NeighbourMaps& maps)
      : scene_(scene),
        maps_(maps),
        geometry_(scene.host_view()),
        bump_distance_(geometry_.bump_distance) {
    std::vector<Bounds> boxes;
    boxes.reserve(scene.expansion.solids.size());
    for (std::uint32_t i = 0; i < scene.expansion.solids.size(); ++i) {
      boxes.push_back(scene.world_bounds(i).padded(margin_of(i)));
    }
    solids_ = BinaryBvh(boxes);
  }

  /// Returns the root of the face's map.
  std::uint32_t map_face(std::uint32_t placed, ConvexPolygon face) {
    const Transform& to_world = scene_.expansion.to_world(placed);
    const Triangle corner{{face[0], face[1], face[2]}};
    const double longest = norm(corner.bounds().size());
    if (norm(corner.normal()) <= margin_of(placed) * longest) return 0;  // all of it is rim
    const Vec3d normal = to_world.rotation * normalized(corner.normal());
    for (Vec3d& point : face) point = to_world.to_outer(point);
    const Footprint footprint(face, normal, {});
    std::vector<Separator> separators;
    bool known = true;
    EdgeStrips strips(face, normal);
    solids_.search(
        [&](const Bounds& box) {
          return known && footprint.meets(box) && !strips.cover(box.intersection(footprint.bounds));
        },
        [&](std::uint32_t other) { known = add_separators(other, face, footprint, separators); });
    if (!known) return 0;
    strips.add_separators(geometry_.edge_zone(), separators);
    const auto make_region = [&](const Vec3d& point) { return probe(placed, point, normal); };
    return partition_face(face, normal, std::move(separators), make_region, maps_);
  }

  /// Likewise for a curved face, which is in the solid's own frame.
  std::uint32_t map_face(std::uint32_t placed, const BoundaryFace& face) {
    const auto make_region = [&](const Vec3d& point, const Vec3d& normal) {
      return probe(placed, point, normal);
    };
    return partition_curved_face(scene_, solids_, placed, face, make_region, maps_);
  }

 private:
  /// The region around a point of a face, whose outward normal is given.
  NeighbourMapNode probe(std::uint32_t placed, const Vec3d& point, const Vec3d& normal) {
    const Sides& sides = geometry_.sides[placed];
    const std::uint32_t out = store_crossing(sides.volume, sides.inside, point, normal);
    return NeighbourMapNode::region(out,
                                    store_crossing(sides.mother, sides.outside, point, -normal));
  }

  /// A photon starts again well within the edge zone of where it hit a face with a map.
  double margin_of(std::uint32_t placed) const {
    return geometry_.sides[placed].tolerance + geometry_.edge_zone();
  }

  /// Adds the separators that a solid makes on the face. False if there are too many, or if
  /// triangles cannot stand for the solid.
  bool add_separators(std::uint32_t placed, const ConvexPolygon& face, const Footprint& footprint,
                      std::vector<Separator>& separators) {
    --maps_.budget;
    const Body& body = scene_.body(placed);
    const Transform& to_world = scene_.expansion.to_world(placed);
    if (body.primitive() && !along(Patch{*body.primitive(), to_world}, footprint.normal)
                                 .holds(footprint.height, margin_of(placed))) {
      return true;
    }
    if (body.is_wires()) return false;
    const Footprint local(face, footprint.normal, inverse(to_world));
    const auto within = [&](double error) {
      return [&, margin = margin_of(placed) + error](const Bounds& box) {
        return separators.size() <= max_separators && local.meets(box.padded(margin));
      };
    };
    const auto add = [&](const Triangle& own, double chord_error) {
      add_separator(placed, own, chord_error, face, footprint, separators);
    };
    if (!body.is_csg()) {
      body.facets().search(within(body.proxy_error()), [&](std::uint32_t, const Triangle& own) {
        add(own, is_true_facet(body, own) ? 0 : body.proxy_error());
      });
      return separators.size() <= max_separators;
    }
    body.leaves().search(within(0), [&](std::uint32_t leaf) {
      for (int half = 0; half < body.triangle_count(leaf); ++half)
        add(body.triangle(leaf, half), 0);
      const FacePart& part = body.boundary().faces[leaf].part;
      if (part.is_flat()) return;
      const Mesh chords = approximate_part(part, csg_segments);
      const auto is_near = within(chords.facet_error);
      maps_.budget -= static_cast<std::int64_t>(chords.triangles.size() / 8);
      for (std::size_t i = 0; i < chords.triangles.size(); ++i) {
        if (is_near(triangle_of(chords, i).bounds()))
          add(triangle_of(chords, i), chords.facet_error);
      }
    });
    return separators.size() <= max_separators;
  }

  /// A triangle that is parallel to the face separates nothing, if it is either flush or plainly
  /// not.
  void add_separator(std::uint32_t placed, const Triangle& own, double chord_error,
                     const ConvexPolygon& face, const Footprint& footprint,
                     std::vector<Separator>& separators) {
    --maps_.budget;
    const Body& body = scene_.body(placed);
    const Triangle triangle = own.transformed(scene_.expansion.to_world(placed));
    const Interval range = along(triangle, footprint.normal);
    const double distance = std::abs(0.5 * (range.lower + range.upper) - footprint.height);
    if (chord_error == 0 && body.encloses() && range.upper - range.lower <= bump_distance_ / 16 &&
        (distance <= bump_distance_ / 16 || distance >= 8 * bump_distance_)) {
      return;
    }
    const double depth = geometry_.sides[placed].tolerance + 8 * bump_distance_ + chord_error;
    ConvexPolygon corners(triangle.corner.begin(), triangle.corner.end());
    corners = clipped(corners, footprint.normal, footprint.height - depth);
    corners = clipped(corners, -footprint.normal, -footprint.height - depth);
    if (corners.empty()) return;
    const Vec3d run = cross(footprint.normal, triangle.normal());
    const bool is_tilted = norm(run) > 1e-12 * norm(triangle.normal());
    const Vec3d across = normalized(cross(footprint.normal, is_tilted ? run : face[1] - face[0]));
    separators.push_back({std::move(corners), across, margin_of(placed) + chord_error});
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
    const auto [known, is_new] = crossing_indices_.try_emplace(
        {volume, medium, p.volume, p.medium, p.solid, p.surface, p.channel},
        static_cast<std::uint32_t>(maps_.stored_crossings.size()));
    if (is_new) {
      maps_.stored_crossings.push_back(
          {volume, medium, p.volume, p.medium, p.solid, p.surface, p.channel, escapes});
    }
    return known->second;
  }

  const SceneData& scene_;
  NeighbourMaps& maps_;
  GeometryView geometry_;
  double bump_distance_;
  BinaryBvh solids_;
  std::map<std::array<std::uint32_t, 7>, std::uint32_t> crossing_indices_;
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
std::vector<std::uint32_t> solids_to_map(const SceneData& scene) {
  std::vector<std::uint32_t> solids;
  for (std::uint32_t i = 0; i < scene.tables.sides.size(); ++i) {
    const Sides& sides = scene.tables.sides[i];
    const bool can_be_mapped = scene.detector.tree || !scene.body(i).is_mesh();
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
        builder.map_face(solids[largest.solid], largest.face.corners);
    pending.pop();
  }
  maps.budget = max_work;
  for (std::size_t i = 0; i < solids.size() && maps.budget > 0; ++i) {
    for (const auto& [number, face] : curved_contacts(scene, solids[i])) {
      if (maps.budget > 0) roots_of(i)[number] = builder.map_face(solids[i], face);
    }
  }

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

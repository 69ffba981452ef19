// What lies on a flat face changes only where some surface stands on it or passes through it. So
// the careful path gives one answer in each region between such walls.
#include "geometry/scene/contact/neighbour_maps.hpp"

#include <map>

#include "geometry/navigation/boundary/robust_path.hpp"
#include "geometry/scene/contact/face_partition.hpp"
#include "geometry/shapes/patch.hpp"

namespace aktis {
namespace {

/// In the units of Charts::budget.
constexpr std::int64_t most_work = 1 << 22, work_of_a_ray = 16;
constexpr std::size_t most_walls = 1 << 12;

/// A flat face in contact, wound about its outward normal.
struct FlatFace {
  std::uint32_t serial;  ///< as in Face
  ConvexPolygon corners;
};

/// Light in a material without an index ends before it meets any face.
bool carries_light(const SceneData& scene, std::uint32_t medium) {
  return scene.detector.materials[medium].has_index;
}

std::uint32_t serials_of(const Body& body) {
  return body.primitive() ? FaceNumber::count : 2 * body.facets().size();
}

/// A tube's end is given as the square around it.
FlatFace end_of(const Primitive& shape, int face) {
  const auto half = [&](int axis) {
    const double length = shape.half[axis % 3];
    return Vec3d{axis % 3 == 0 ? length : 0, axis % 3 == 1 ? length : 0,
                 axis % 3 == 2 ? length : 0};
  };
  const double sign = face % 2 == 0 ? -1 : 1;
  const Vec3d middle = sign * half(face / 2), u = sign * half(face / 2 + 1), v = half(face / 2 + 2);
  return {static_cast<std::uint32_t>(face),
          {middle - u - v, middle + u - v, middle + u + v, middle - u + v}};
}

/// In the solid's own frame.
std::vector<FlatFace> flat_contacts(const SceneData& scene, std::uint32_t placed) {
  const Body& body = scene.body(placed);
  const bool all = (scene.tables.sides[placed].bits & Sides::contact) != 0;
  std::vector<FlatFace> faces;
  if (const std::optional<Primitive>& shape = body.primitive()) {
    for (int face = 0; face < FaceNumber::count; ++face) {
      const bool flat = shape->kind == Primitive::Kind::box ||
                        (shape->kind == Primitive::Kind::tube && face >= FaceNumber::ends);
      if (flat && (all || (scene.nesting.solids[placed].faces >> face & 1U) != 0)) {
        faces.push_back(end_of(*shape, face));
      }
    }
    return faces;
  }
  const std::vector<bool>& contact = scene.nesting.contact[scene.solid(placed).shape];
  for (std::uint32_t pair = 0; pair < contact.size(); ++pair) {
    for (int half = 0; half < body.facets().triangle_count(pair) && (all || contact[pair]);
         ++half) {
      const Triangle triangle = body.facets().triangle(pair, half);
      faces.push_back({2 * pair + half, {triangle.corner.begin(), triangle.corner.end()}});
    }
  }
  return faces;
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

class Surveyor {
 public:
  Surveyor(const SceneData& scene, NeighbourMaps& neighbour_maps)
      : scene_(scene),
        charts_(neighbour_maps),
        geometry_(scene.host_view()),
        bump_distance_(geometry_.bump_distance) {
    std::vector<Bounds> boxes;
    boxes.reserve(scene.expansion.solids.size());
    for (std::uint32_t i = 0; i < scene.expansion.solids.size(); ++i) {
      boxes.push_back(scene.world_bounds(i).padded(margin_of(i)));
    }
    solids_ = BinaryBvh(boxes);
  }

  /// Returns the root of the face's chart.
  std::uint32_t chart(std::uint32_t placed, ConvexPolygon face) {
    const Transform& to_world = scene_.expansion.to_world(placed);
    const Triangle corner{{face[0], face[1], face[2]}};
    const double longest = norm(corner.bounds().size());
    if (norm(corner.normal()) <= margin_of(placed) * longest) return 0;  // all of it is rim
    const Vec3d normal = to_world.rotation * normalized(corner.normal());
    for (Vec3d& point : face) point = to_world.to_outer(point);
    const Footprint footprint(face, normal, {});
    std::vector<Separator> walls;
    bool known = true;
    solids_.search([&](const Bounds& box) { return known && footprint.meets(box); },
                   [&](std::uint32_t other) { known = add_walls(other, face, footprint, walls); });
    if (!known) return 0;
    const auto survey = [&](const Vec3d& point) {
      const Sides& sides = geometry_.sides[placed];
      const std::uint32_t out = way(sides.volume, sides.inside, point, normal);
      return NeighbourMapNode::region(out, way(sides.mother, sides.outside, point, -normal));
    };
    return partition_face(face, normal, std::move(walls), survey, charts_);
  }

 private:
  /// A photon is put down well within the edge zone of where it met a face with a chart.
  double margin_of(std::uint32_t placed) const {
    return geometry_.sides[placed].tolerance + geometry_.edge_zone();
  }

  /// False if the solid has too many of them, or none that triangles can stand for.
  bool add_walls(std::uint32_t placed, const ConvexPolygon& face, const Footprint& footprint,
                 std::vector<Separator>& walls) {
    --charts_.budget;
    const Body& body = scene_.body(placed);
    const Transform& to_world = scene_.expansion.to_world(placed);
    if (body.primitive() && !Patch(*body.primitive(), to_world)
                                 .along(footprint.normal)
                                 .holds(footprint.height, margin_of(placed))) {
      return true;
    }
    if (body.is_wires()) return false;
    const Footprint local(face, footprint.normal, inverse(to_world));
    const double margin = margin_of(placed) + body.proxy_error();
    const Facets& facets = body.facets();
    facets.bvh().search(
        [&](const Bounds& box) {
          return walls.size() <= most_walls && local.meets(box.padded(margin));
        },
        [&](std::uint32_t pair) {
          for (int half = 0; half < facets.triangle_count(pair); ++half) {
            add_wall(placed, facets.triangle(pair, half), face, footprint, walls);
          }
        });
    return walls.size() <= most_walls;
  }

  /// A triangle that is parallel to the face is no wall, if it is either flush or plainly not.
  void add_wall(std::uint32_t placed, const Triangle& own, const ConvexPolygon& face,
                const Footprint& footprint, std::vector<Separator>& walls) {
    --charts_.budget;
    const Body& body = scene_.body(placed);
    const Triangle triangle = own.transformed(scene_.expansion.to_world(placed));
    const Interval range = along(triangle, footprint.normal);
    const double distance = std::abs(0.5 * (range.lower + range.upper) - footprint.height);
    const bool is_true =
        !body.is_curved_primitive() || (body.primitive()->kind == Primitive::Kind::tube &&
                                        own.edge(0).z == 0 && own.edge(1).z == 0);
    if (is_true && body.encloses() && range.upper - range.lower <= bump_distance_ / 16 &&
        (distance <= bump_distance_ / 16 || distance >= 8 * bump_distance_)) {
      return;
    }
    const double sag = is_true ? 0 : body.proxy_error();
    const double depth = geometry_.sides[placed].tolerance + 8 * bump_distance_ + sag;
    ConvexPolygon corners(triangle.corner.begin(), triangle.corner.end());
    corners = clipped(corners, footprint.normal, footprint.height - depth);
    corners = clipped(corners, -footprint.normal, -footprint.height - depth);
    if (corners.empty()) return;
    const Vec3d run = cross(footprint.normal, triangle.normal());
    const bool leans = norm(run) > 1e-12 * norm(triangle.normal());
    const Vec3d across = normalized(cross(footprint.normal, leans ? run : face[1] - face[0]));
    walls.push_back({std::move(corners), across, margin_of(placed) + sag});
  }

  /// The index of the way through a point of the face, if all that a ray crosses there is flush
  /// with the face. Otherwise 0.
  std::uint32_t way(std::uint32_t volume, std::uint32_t medium, const Vec3d& point,
                    const Vec3d& heading) {
    if (!carries_light(scene_, medium)) return 0;
    charts_.budget -= work_of_a_ray;
    const Vec3f direction = cast<float>(heading);
    const double t = 16 * bump_distance_;
    const BoundaryCrossing p =
        find_crossing_robustly(geometry_, {fma(-t, cast<double>(direction), point), direction},
                               volume, medium, t - bump_distance_, t + bump_distance_);
    const bool flush = std::abs(p.before + bump_distance_ - t) <= bump_distance_ / 8 &&
                       std::abs(p.after - bump_distance_ - t) <= bump_distance_ / 8;
    const bool escapes = p.kind == BoundaryCrossing::Kind::escape;
    if ((p.kind != BoundaryCrossing::Kind::boundary && !escapes) || !flush || !(p.shift == Vec3f{}))
      return 0;
    const auto [known, is_new] = way_numbers_.try_emplace(
        {volume, medium, p.volume, p.medium, p.solid, p.surface, p.channel},
        static_cast<std::uint32_t>(charts_.stored_crossings.size()));
    if (is_new) {
      charts_.stored_crossings.push_back(
          {volume, medium, p.volume, p.medium, p.solid, p.surface, p.channel, escapes});
    }
    return known->second;
  }

  const SceneData& scene_;
  NeighbourMaps& charts_;
  GeometryView geometry_;
  double bump_distance_;
  BinaryBvh solids_;
  std::map<std::array<std::uint32_t, 7>, std::uint32_t> way_numbers_;
};

/// The closed solids in contact that light may meet, those with the largest faces first. The meshes
/// of items are left out: they are mostly curved, or rounded so that they are never quite flush.
std::vector<std::uint32_t> worth_charting(const SceneData& scene) {
  std::vector<std::uint32_t> solids;
  for (std::uint32_t i = 0; i < scene.tables.sides.size(); ++i) {
    const Sides& sides = scene.tables.sides[i];
    const bool suits = scene.detector.tree || scene.body(i).primitive();
    if (suits && sides.tolerance > 0 && sides.volume != none &&
        (carries_light(scene, sides.inside) || carries_light(scene, sides.outside))) {
      solids.push_back(i);
    }
  }
  const auto face_size = [&](std::uint32_t placed) {
    return scene.body(placed).bounds().area() / serials_of(scene.body(placed));
  };
  std::stable_sort(solids.begin(), solids.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return face_size(a) > face_size(b); });
  return solids;
}

}  // namespace

void build_neighbour_maps(SceneData& scene) {
  const std::vector<std::uint32_t> solids = worth_charting(scene);
  if (solids.empty()) return;
  NeighbourMaps neighbour_maps;
  neighbour_maps.budget = most_work;
  Surveyor surveyor(scene, neighbour_maps);
  GeometryTables& tables = scene.tables;
  // Solids are linked to their charts only at the end, so that surveys take the careful path.
  std::vector<std::pair<std::uint32_t, std::size_t>> firsts;
  for (std::size_t i = 0; i < solids.size() && neighbour_maps.budget > 0; ++i) {
    std::vector<std::uint32_t> roots(serials_of(scene.body(solids[i])));
    neighbour_maps.budget -= static_cast<std::int64_t>(roots.size());
    const std::size_t known = neighbour_maps.nodes.size();
    for (const FlatFace& face : flat_contacts(scene, solids[i])) {
      if (neighbour_maps.budget > 0) roots[face.serial] = surveyor.chart(solids[i], face.corners);
    }
    if (neighbour_maps.nodes.size() == known) continue;
    firsts.emplace_back(solids[i], tables.neighbour_maps.size());
    tables.neighbour_maps.insert(tables.neighbour_maps.end(), roots.begin(), roots.end());
  }
  for (const auto& [placed, first] : firsts) {
    tables.sides[placed].first_neighbour_map = static_cast<std::uint32_t>(first);
  }
  tables.neighbour_map_nodes = std::move(neighbour_maps.nodes);
  tables.stored_crossings = std::move(neighbour_maps.stored_crossings);
}

}  // namespace aktis

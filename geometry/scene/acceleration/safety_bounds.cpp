// Computes the spheres and boxes that give safety distances.
#include <numeric>

#include "geometry/scene/acceleration/bottom_level.hpp"
#include "geometry/scene/build_steps.hpp"

namespace aktis {
namespace {

/// A face's plane, relative to the centre of an inscribed bound.
struct FacetPlane {
  Vec3d normal;
  double distance;  ///< negative if the centre lies in front
};

/// What `visit` says of the triangle's plane; true if it has none.
template <class Visit>
bool visit_plane(const Triangle& triangle, const Vec3d& centre, const Visit& visit) {
  const Vec3d normal = triangle.normal();
  if (dot(normal, normal) == 0) return true;
  const Vec3d unit = normalized(normal);
  return visit(FacetPlane{unit, dot(unit, triangle.corner[0] - centre)});
}

/// Between two points of a fine grid on a curved face, the distance of the tangent plane from the
/// centre falls by less than this share of their own distance from it, plus twice the sag of their
/// chord.
constexpr int tangent_segments = 64;
constexpr double tangent_margin = 0.01;

/// Calls `keep(plane)` for the planes of a solid's flat faces, and for tangent planes all over its
/// curved ones. False, early, if the centre is not behind all.
template <class Keep>
bool for_each_plane(const Body& body, const Vec3d& centre, const Keep& keep) {
  const auto visit = [&](const FacetPlane& plane) {
    if (plane.distance > 0) keep(plane);
    return plane.distance > 0;
  };
  const Boundary& boundary = body.boundary();
  for (std::uint32_t leaf = 0; leaf < body.leaves().leaves(); ++leaf) {
    if (body.is_mesh()) {
      for (int half = 0; half < body.triangle_count(leaf); ++half) {
        if (!visit_plane(body.triangle(leaf, half), centre, visit)) return false;
      }
      continue;
    }
    const BoundaryFace& face = boundary.faces[leaf];
    const bool is_flat = face.part.is_flat();
    const Mesh grid = is_flat ? Mesh{} : approximate_part(face.part, tangent_segments);
    for (const Vec3d& point : is_flat ? face.part.polygon() : grid.vertices) {
      const Vec3d normal = boundary.normal_at(face, point);
      const double margin =
          is_flat ? 0 : tangent_margin * norm(point - centre) + 2 * grid.facet_error;
      if (!visit({normal, dot(normal, point - centre) - margin})) return false;
    }
  }
  return true;
}

/// Shrinks a box until it lies behind the planes, then stretches it along each axis in turn.
Vec3d fit_box(const std::vector<FacetPlane>& planes, Vec3d half) {
  const auto widen = [&](const Vec3d& from, const Vec3d& along) {
    double most = 1;
    for (const FacetPlane& plane : planes) {
      const Vec3d reach = absolute(plane.normal);
      const double room = std::max(plane.distance - dot(reach, from), 0.0);
      if (most * dot(reach, along) > room) most = room / dot(reach, along);
    }
    return fma(most, along, from);
  };
  const Vec3d most = half;
  // Short of the planes, so that one that is tilted only by rounding does not stop the stretching.
  half = 0.999 * widen({}, most);
  for (const Vec3d& along : {Vec3d{most.x, 0, 0}, {0, most.y, 0}, {0, 0, most.z}}) {
    half = widen(half, along);
  }
  return half;
}

struct InscribedBound {
  double radius = 0;
  Vec3d half;  ///< of a box along the world's axes
};

InscribedBound inscribed_bound_of(const SceneData& scene, std::uint32_t placed,
                                  const Vec3d& centre) {
  const Body& body = scene.body(placed);
  const Transform& to_world = scene.expansion.to_world(placed);
  const Vec3d local = to_world.to_local(centre);
  std::optional<Mesh> proxy;
  if (body.primitive()) {
    const Shape& shape = scene.detector.shapes[scene.solid(placed).shape];
    if (!visit_kind(shape, [](const auto& kind) { return kind.is_convex(); })) return {};
    proxy = tessellate(shape, 32);  // a few facets, all within the solid
  }
  std::vector<FacetPlane> planes;
  const auto keep = [&](const FacetPlane& plane) {
    planes.push_back({to_world.rotation * plane.normal, plane.distance});
  };
  const auto keep_if_behind = [&](const FacetPlane& plane) {
    keep(plane);
    return plane.distance > 0;
  };
  for (std::size_t i = 0; proxy && i < proxy->triangles.size(); ++i) {
    if (!visit_plane(triangle_of(*proxy, i), local, keep_if_behind)) return {};
  }
  if ((!proxy && !for_each_plane(body, local, keep)) || planes.empty()) return {};
  return {proxy ? body.distance(local, Bounds::huge) : inscribed_radius(body, local),
          fit_box(planes, 0.5 * scene.world_bounds(placed).size())};
}

/// A boundary that shares its BVH with daughters has no inscribed bound, as their faces would lie
/// in it.
bool has_lone_boundary(const SceneData& scene, const Volume& volume) {
  return volume.solid != none &&
         (scene.body(volume.solid).primitive() ||
          scene.tables.instances[volume.boundary.index()].inscribed_radius > 0);
}

double safety_radius(const SceneData& scene, const Nesting::VolumeInfo& volume,
                     const Vec3d& centre) {
  double radius = norm(scene.world.size());
  const auto avoid = [&](std::uint32_t placed) {
    const Vec3d local = scene.expansion.to_world(placed).to_local(centre);
    if (scene.body(placed).bounds().distance(local) < radius) {
      radius = scene.body(placed).distance(local, radius);
    }
  };
  std::for_each(volume.contents.begin(), volume.contents.end(), avoid);
  if (volume.solid != none) avoid(volume.solid);
  return radius;
}

/// The indices of the `most` largest volumes. The space around all solids comes first.
std::vector<std::uint32_t> largest_volumes(const SceneData& scene, std::size_t most) {
  std::vector<std::uint32_t> order(scene.tables.volumes.size());
  std::iota(order.begin(), order.end(), 0);
  if (scene.detector.tree) {
    // A CSG solid's volume takes too long to estimate, so half of that of its box stands for it.
    const auto size = [&](std::uint32_t volume) {
      const Body& body = scene.body(volume - 1);
      const Vec3d box = body.bounds().size();
      return body.is_csg() ? 0.5 * box.x * box.y * box.z : body.volume();
    };
    std::stable_sort(order.begin() + 1, order.end(),
                     [&](std::uint32_t a, std::uint32_t b) { return size(a) > size(b); });
  }
  order.resize(std::min(most, order.size()));
  return order;
}

/// Sets Volume::exit_length where the boundary is a primitive that is either empty, or convex with
/// all its contents inside it.
void set_exit_lengths(SceneData& scene) {
  std::vector<bool> overlaps(scene.expansion.solids.size());
  for (const Overlap& overlap : scene.nesting.overlaps) {
    if (!scene.detector.tree) overlaps[overlap.smaller] = overlaps[overlap.larger] = true;
  }
  for (std::uint32_t i = 0; i < scene.tables.volumes.size(); ++i) {
    const Nesting::VolumeInfo& volume = scene.nesting.volumes[i];
    if (volume.solid == none || !scene.body(volume.solid).primitive()) continue;
    const auto is_inside = [&](std::uint32_t placed) {
      const Nesting::SolidInfo& solid = scene.nesting.solids[placed];
      return solid.mother == i && solid.volume != none && !solid.protrudes && !overlaps[placed] &&
             (scene.detector.tree || solid.tolerance <= 2 * scene.least_tolerance);
    };
    const Body& body = scene.body(volume.solid);
    if (volume.contents.empty() ||
        (visit_kind(body.shape(), [](const auto& kind) { return kind.is_convex(); }) &&
         std::all_of(volume.contents.begin(), volume.contents.end(), is_inside))) {
      const Vec3d size = body.bounds().size();
      scene.tables.volumes[i].exit_length =
          static_cast<float>(2 * std::min({size.x, size.y, size.z}));
    }
  }
}

}  // namespace

double outer_radius(const Body& body, const Vec3d& centre) {
  double radius = 0;
  for (std::uint32_t leaf = 0; leaf < body.leaves().leaves(); ++leaf) {
    for (int half = 0; half < body.triangle_count(leaf); ++half) {
      for (const Vec3d& corner : body.triangle(leaf, half).corner)
        radius = std::max(radius, norm(corner - centre));
    }
    if (body.triangle_count(leaf) > 0) continue;
    const Mesh chords = approximate_part(body.boundary().faces[leaf].part, 16);
    for (const Vec3d& vertex : chords.vertices)
      radius = std::max(radius, norm(vertex - centre) + chords.facet_error);
  }
  return radius;
}

double inscribed_radius(const Body& body, const Vec3d& centre) {
  double radius = Bounds::huge;
  const bool exists = for_each_plane(
      body, centre, [&](const FacetPlane& plane) { radius = std::min(radius, plane.distance); });
  return exists && radius < Bounds::huge ? radius : 0;
}

void compute_safety_bounds(SceneData& scene) {
  set_exit_lengths(scene);
  const double pad = 0x1p-18 * scene.world.extent();
  for (const std::uint32_t i : largest_volumes(scene, 64)) {
    Volume& record = scene.tables.volumes[i];
    record.safety_centre = 0.5F * (record.lower + record.upper);
    const Vec3d centre = cast<double>(record.safety_centre);
    const auto shrunk = [&](double radius) {
      return static_cast<float>(std::max(0.0, radius - pad));
    };
    record.safety_radius = shrunk(safety_radius(scene, scene.nesting.volumes[i], centre));
    if (!has_lone_boundary(scene, record)) continue;
    const InscribedBound bound = inscribed_bound_of(scene, record.solid, centre);
    record.inscribed_radius = shrunk(bound.radius);
    record.inscribed_half = cast<float>(bound.half - Vec3d{pad, pad, pad});
  }
}

}  // namespace aktis

#include "geometry/check/ray_tracer.hpp"

#include "core/math/sampling.hpp"
#include "geometry/navigation/boundary/robust_path.hpp"

namespace aktis::check {
namespace {

/// A line that skims a plane of wires may cross very many faces.
constexpr int max_crossings = 10'000;

double distance_out_of(const Bounds& box, const Vec3d& point, const Vec3f& direction) {
  return std::max(box.exit_distance(point, cast<double>(direction)), 0.0);
}

}  // namespace

RayState TracedSegment::beyond() const {
  if (!meets_face()) return before();
  return {at(crossing.after), crossing.volume, crossing.medium,
          crossing.solid == none ? start.solid : crossing.solid};
}

TracedSegment RayTracer::trace(const RayState& start, const Vec3f& direction, double length) {
  ++segments_;
  length = std::min(length, distance_out_of(scene_.world, start.position, direction));
  const auto crossing_in = [&](std::uint32_t medium) {
    return find_crossing_robustly(geometry_, {start.position, direction}, start.volume, medium,
                                  FaceHit::farthest_behind(geometry_.bump_distance), length);
  };
  TracedSegment segment{start, direction, crossing_in(start.medium), length};
  if (segment.meets_face()) segment.length = segment.crossing.before;
  if (segment.crossing.kind != BoundaryCrossing::Kind::inconsistent ||
      segment.crossing.solid == none) {
    return segment;
  }
  const auto fits = [&](std::uint32_t medium) {
    if (medium == start.medium) return false;
    const BoundaryCrossing crossing = crossing_in(medium);
    if (crossing.kind != BoundaryCrossing::Kind::boundary) return false;
    segment.crossing = crossing;
    segment.expected = medium;
    return true;
  };
  const Sides& sides = geometry_.sides[segment.crossing.solid];
  if (fits(sides.outside) || fits(sides.inside)) return segment;
  // Where faces coincide, the mismatch may be with another solid's face.
  for (std::uint32_t medium = 0; medium < scene_.detector.materials.size(); ++medium) {
    if (fits(medium)) break;
  }
  return segment;
}

RayState RayTracer::entrance(const Vec3d& point, const Vec3f& direction) const {
  return {fma(-distance_out_of(scene_.world, point, -direction), cast<double>(direction), point),
          world_volume, scene_.detector.world};
}

void RayTracer::cross_world(const Vec3d& point, const Vec3f& direction,
                            const std::function<void(const TracedSegment&)>& visit) {
  RayState state = entrance(point, direction);
  for (int i = 0; i < max_crossings; ++i) {
    const TracedSegment segment = trace(state, direction);
    if (segment.crossing.kind == BoundaryCrossing::Kind::inconsistent) return;
    visit(segment);
    if (!segment.meets_face()) return;
    state = segment.beyond();
  }
}

RayState RayTracer::arrive(const Vec3d& point, const Vec3f& direction) {
  const Vec3d along = cast<double>(direction);
  RayState state = entrance(point, direction);
  for (int i = 0; i < max_crossings; ++i) {
    const double remaining = dot(point - state.position, along) / dot(along, along);
    if (remaining <= 0) break;
    const TracedSegment segment = trace(state, direction, remaining);
    state = segment.beyond();
    if (!segment.meets_face()) break;
  }
  return state;
}

Vec3f RayTracer::random_direction() {
  const auto polar = static_cast<float>(uniform());
  return isotropic(std::min(polar, 1 - 0x1p-24F), 0.999999F * static_cast<float>(uniform()), 0)
      .direction;
}

Vec3d RayTracer::point_in(const Triangle& triangle) {
  const double a = std::sqrt(uniform());
  return fma(a, fma(uniform(), triangle.edge(1), triangle.edge(0)), triangle.corner[0]);
}

Vec3d RayTracer::point_on(const Boundary& boundary, const BoundaryFace& face) {
  constexpr int tries = 16;  // for a point that the face's trim leaves visible
  const FacePart& part = face.part;
  for (int i = 0; i < tries; ++i) {
    Vec3d point;
    if (part.is_flat()) {
      point = point_in(face.triangle(static_cast<int>(uniform() * face.triangle_count())));
    } else {
      const ConicBezier& piece = choose(part.profile());
      const Point2 of_profile = piece.at(uniform());
      const auto [start, sweep] = part.angles();
      point = part.at(of_profile, sincos_degrees(start + uniform() * sweep));
    }
    if (boundary.margin(face, point) > 0) return point;
  }
  return face.point.value_or(part.inner_point());
}

Vec3d RayTracer::point_on(std::uint32_t placed, std::uint64_t turn) {
  const Body& body = scene_.body(placed);
  const Transform& to_world = scene_.expansion.to_world(placed);
  if (const Boundary& boundary = body.boundary(); !boundary.faces.empty()) {
    return to_world.to_outer(
        point_on(boundary, boundary.faces[permuted_index(turn, boundary.faces.size())]));
  }
  const Facets& facets = body.facets();
  const auto pair = static_cast<std::uint32_t>(permuted_index(turn, facets.size()));
  return to_world.to_outer(
      point_in(facets.triangle(pair, static_cast<int>(uniform() * facets.triangle_count(pair)))));
}

}  // namespace aktis::check

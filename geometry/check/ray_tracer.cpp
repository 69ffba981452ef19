#include "geometry/check/ray_tracer.hpp"

#include "core/math/sampling.hpp"
#include "geometry/navigation/boundary/robust_path.hpp"

namespace aktis::check {
namespace {

/// A line that skims a plane of wires may cross very many faces.
constexpr int most_crossings = 10'000;

double distance_out_of(const Bounds& box, const Vec3d& point, const Vec3f& direction) {
  double distance = Bounds::huge;
  for (int axis = 0; axis < 3; ++axis) {
    const double wall = direction[axis] > 0 ? box.upper[axis] : box.lower[axis];
    if (direction[axis] != 0) distance = std::min(distance, (wall - point[axis]) / direction[axis]);
  }
  return std::max(distance, 0.0);
}

}  // namespace

Place Flight::beyond() const {
  if (!meets_face()) return before();
  return {at(crossing.after), crossing.volume, crossing.medium,
          crossing.solid == none ? start.solid : crossing.solid};
}

Flight Tracer::fly(const Place& start, const Vec3f& direction, double length) {
  ++flights_;
  length = std::min(length, distance_out_of(scene_.world, start.position, direction));
  const auto passage_in = [&](std::uint32_t medium) {
    return find_crossing_robustly(geometry_, {start.position, direction}, start.volume, medium,
                                  FaceHit::farthest_behind(geometry_.bump_distance), length);
  };
  Flight flight{start, direction, passage_in(start.medium), length};
  if (flight.meets_face()) flight.length = flight.crossing.before;
  if (flight.crossing.kind != BoundaryCrossing::Kind::inconsistent ||
      flight.crossing.solid == none) {
    return flight;
  }
  const auto fits = [&](std::uint32_t medium) {
    if (medium == start.medium) return false;
    const BoundaryCrossing crossing = passage_in(medium);
    if (crossing.kind != BoundaryCrossing::Kind::boundary) return false;
    flight.crossing = crossing;
    flight.expected = medium;
    return true;
  };
  const Sides& sides = geometry_.sides[flight.crossing.solid];
  if (fits(sides.outside) || fits(sides.inside)) return flight;
  // Where faces coincide, the one that objects may be another.
  for (std::uint32_t medium = 0; medium < scene_.detector.materials.size(); ++medium) {
    if (fits(medium)) break;
  }
  return flight;
}

Place Tracer::entrance(const Vec3d& point, const Vec3f& direction) const {
  return {fma(-distance_out_of(scene_.world, point, -direction), cast<double>(direction), point),
          world_volume, scene_.detector.world};
}

void Tracer::cross_world(const Vec3d& point, const Vec3f& direction,
                         const std::function<void(const Flight&)>& visit) {
  Place place = entrance(point, direction);
  for (int i = 0; i < most_crossings; ++i) {
    const Flight flight = fly(place, direction);
    if (flight.crossing.kind == BoundaryCrossing::Kind::inconsistent) return;
    visit(flight);
    if (!flight.meets_face()) return;
    place = flight.beyond();
  }
}

Place Tracer::arrive(const Vec3d& point, const Vec3f& direction) {
  const Vec3d along = cast<double>(direction);
  Place place = entrance(point, direction);
  for (int i = 0; i < most_crossings; ++i) {
    const double remaining = dot(point - place.position, along) / dot(along, along);
    if (remaining <= 0) break;
    const Flight flight = fly(place, direction, remaining);
    place = flight.beyond();
    if (!flight.meets_face()) break;
  }
  return place;
}

Vec3f Tracer::any_direction() {
  const auto polar = static_cast<float>(uniform());
  return isotropic(std::min(polar, 1 - 0x1p-24F), 0.999999F * static_cast<float>(uniform()), 0)
      .direction;
}

Vec3d Tracer::point_on(std::uint32_t placed, std::uint64_t turn) {
  const Facets& facets = scene_.body(placed).facets();
  const auto pair = static_cast<std::uint32_t>(scattered(turn, facets.size()));
  const Triangle triangle =
      facets.triangle(pair, static_cast<int>(uniform() * facets.triangle_count(pair)));
  const double a = std::sqrt(uniform());
  return scene_.expansion.to_world(placed).to_outer(
      fma(a, fma(uniform(), triangle.edge(1), triangle.edge(0)), triangle.corner[0]));
}

}  // namespace aktis::check

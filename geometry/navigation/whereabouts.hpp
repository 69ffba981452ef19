// Finds the volume and the medium at a point in a kernel, by following a line from a point where
// they are known. The first such point comes from `locate`, on the host.
#pragma once

#include "geometry/navigation/clear_box.hpp"
#include "geometry/navigation/flight.hpp"

namespace aktis {

/// A point that is clear of all faces, and what is there.
struct alignas(16) Whereabouts {
  Vec3d position;
  std::uint32_t volume = 0, medium = 0;
};

/// A point within this distance of a face lies on it.
AKTIS_FUNCTION float face_zone(const GeometryView& geometry) {
  return max(1e-6F, 4 * geometry.standoff);
}

/// Goes `length` along `direction`, or just beyond a face that lies there. For each stretch between
/// faces it calls `visit(start, distance to that start, length)`, and stops if that returns false.
template <class Visit>
AKTIS_FUNCTION Whereabouts follow_line(const GeometryView& geometry, Whereabouts at,
                                       const Vec3f& direction, double length, const Visit& visit) {
  const Vec3d along = cast<double>(direction);
  Candidate face;
  AKTIS_NO_UNROLL
  for (double done = 0; done < length;) {
    const double rest = length - done;
    // A face that the line grazes counts from where a photon would be put down before it.
    const auto reach = static_cast<float>(std::fma(1 + 0x1p-23, rest, 0x1p20 * geometry.standoff));
    Ray ray{at.position, direction};
    const Passage passage = fly(geometry, ray, at.volume, at.medium, reach, face);
    at.position = ray.origin;
    // `after` is 0 where too many faces lie in one place to get past.
    if (passage.kind == Passage::Kind::open || passage.before > rest || passage.after == 0) {
      visit(at, done, rest);
      at.position = fma(rest, along, at.position);
      break;
    }
    if (!visit(at, done, passage.before)) break;
    at = {fma(passage.after, along, at.position), passage.volume, passage.medium};
    done += passage.after;
  }
  return at;
}

/// Ends within 2^-23 of the way's length from `target`, as directions are floats, or just clear of
/// a face that lies there. It is the cheapest way to a point that need not be exact.
AKTIS_COLD_FUNCTION Whereabouts go_towards(const GeometryView& geometry, const Whereabouts& from,
                                           const Vec3d& target) {
  const Vec3d way = target - from.position;
  const double length = norm(way);
  if (length <= geometry.noise()) return from;
  return follow_line(geometry, from, cast<float>((1 / length) * way), length,
                     [](const Whereabouts&, double, double) { return true; });
}

/// What is at `target`. A point on a face is moved to the side that `heading` leads to.
AKTIS_COLD_FUNCTION Whereabouts find_whereabouts(const GeometryView& geometry,
                                                 const Whereabouts& anchor, const Vec3d& target,
                                                 const Vec3f& heading) {
  const float zone = face_zone(geometry);
  Whereabouts at = go_towards(geometry, anchor, target);
  const float reach = static_cast<float>(norm(at.position - target)) + zone;
  if (holds_no_face(geometry, at.volume, target, {reach, reach, reach})) {
    return {target, at.volume, at.medium};
  }
  const Vec3d ahead = fma(double{zone}, cast<double>(heading), target);
  at = go_towards(geometry, go_towards(geometry, at, ahead), ahead);
  const bool clear = norm(at.position - ahead) <= geometry.standoff / 4 &&
                     find_passage(geometry, {at.position, -heading}, at.volume, at.medium,
                                  Face::farthest_behind(geometry.standoff), 2 * zone)
                             .kind == Passage::Kind::open;
  return {clear ? target : at.position, at.volume, at.medium};
}

/// A heading for points that have none. It lies in no plane that a user would choose.
AKTIS_FUNCTION Vec3f any_heading() { return {0.3826834F, 0.5430428F, 0.7474342F}; }

}  // namespace aktis

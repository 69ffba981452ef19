// Finds the volume and the medium at a point within a kernel, by tracing a line from a point where
// they are known. The first such point comes from `locate`, on the host.
#pragma once

#include "geometry/navigation/locate/clear_box.hpp"
#include "geometry/navigation/navigator.hpp"

namespace aktis {

/// A point that is clear of all faces, and what is there.
struct alignas(16) Location {
  Vec3d position;
  std::uint32_t volume = 0, medium = 0;
};

/// True for an open sheet between two media, unless it lies wholly in a solid within the volume.
AKTIS_FUNCTION bool divides_media(const Sides& sides, std::uint32_t volume) {
  return sides.volume == none && sides.inside != sides.outside && sides.mother <= volume;
}

/// A point within this distance of a face lies on it.
AKTIS_FUNCTION float surface_tolerance(const GeometryView& geometry) {
  return max(1e-6F, 4 * geometry.bump_distance);
}

/// Moves `length` along `direction`, or to just beyond a face that lies there. For each interval
/// between faces it calls `visit(start, distance to that start, length)`, and stops if that returns
/// false.
template <class Visit>
AKTIS_FUNCTION Location follow_line(const GeometryView& geometry, Location at,
                                    const Vec3f& direction, double length, const Visit& visit) {
  const Vec3d along = cast<double>(direction);
  HitCandidate face;
  AKTIS_NO_UNROLL
  for (double done = 0; done < length;) {
    const double rest = length - done;
    // A face that the line grazes counts from its bump distance on, so the ray must reach further.
    const auto reach =
        static_cast<float>(std::fma(1 + 0x1p-23, rest, 0x1p20 * geometry.bump_distance));
    Ray ray{at.position, direction};
    const BoundaryCrossing crossing =
        trace_segment(geometry, ray, at.volume, at.medium, reach, face);
    at.position = ray.origin;
    // `after` is 0 where too many faces lie in one place to get past.
    if (crossing.kind == BoundaryCrossing::Kind::none || crossing.before > rest ||
        crossing.after == 0) {
      visit(at, done, rest);
      at.position = fma(rest, along, at.position);
      break;
    }
    if (!visit(at, done, crossing.before)) break;
    at = {fma(crossing.after, along, at.position), crossing.volume, crossing.medium};
    done += crossing.after;
  }
  return at;
}

/// The cheapest way to a point that need not be exact. As directions are floats, it ends within
/// 2^-23 of the distance travelled from `target`, or just clear of a face that lies there.
AKTIS_COLD_FUNCTION Location move_towards(const GeometryView& geometry, const Location& from,
                                          const Vec3d& target) {
  const Vec3d offset = target - from.position;
  const double length = norm(offset);
  if (length <= geometry.rounding()) return from;
  return follow_line(geometry, from, cast<float>((1 / length) * offset), length,
                     [](const Location&, double, double) { return true; });
}

/// The location of `target`. A point on a face is moved to the side that `heading` leads to.
AKTIS_COLD_FUNCTION Location locate_from(const GeometryView& geometry, const Location& anchor,
                                         const Vec3d& target, const Vec3f& heading) {
  const float zone = surface_tolerance(geometry);
  Location at = move_towards(geometry, anchor, target);
  const float reach = static_cast<float>(norm(at.position - target)) + zone;
  if (box_is_clear(geometry, at.volume, target, {reach, reach, reach})) {
    return {target, at.volume, at.medium};
  }
  const Vec3d ahead = fma(double{zone}, cast<double>(heading), target);
  at = move_towards(geometry, move_towards(geometry, at, ahead), ahead);
  const bool clear =
      norm(at.position - ahead) <= geometry.bump_distance / 4 &&
      find_crossing_robustly(geometry, {at.position, -heading}, at.volume, at.medium,
                             FaceHit::farthest_behind(geometry.bump_distance), 2 * zone)
              .kind == BoundaryCrossing::Kind::none;
  return {clear ? target : at.position, at.volume, at.medium};
}

/// A direction for points that have none. It lies in no plane that a user would choose.
AKTIS_FUNCTION Vec3f generic_direction() { return {0.3826834F, 0.5430428F, 0.7474342F}; }

}  // namespace aktis

// Exact ray tests against the surfaces that faces lie on. A kind of solid intersects a ray by
// running one of these for each of its faces. All in double, and in the solid's own frame.
#pragma once

#include "core/base/intrinsics.hpp"
#include "core/math/transform.hpp"

namespace aktis {

/// Which crossings of a face a search wants.
enum class Sense : std::uint32_t { entries, exits, both };

/// A ray, and the nearest hit of the wanted `sense` beyond `after` among the faces tested so far.
///
/// Each test takes the face's number, and a function `margin(point)` that bounds the face: how far
/// a point of the surface lies within the face's edges, negative outside them.
struct FirstHit {
  static constexpr double far = 1e300;

  Vec3d origin, direction;
  double after;
  double rounding;  ///< bounds the error of these tests
  Sense sense = Sense::both;
  double t = far;
  Vec3f normal{};       ///< outwards
  float clearance = 0;  ///< from the ray to the face's nearest edge or silhouette
  float slope = 0;      ///< dot(normal, direction), whose sign is right however small it is
  int face = 0;

  AKTIS_FUNCTION Vec3d at(double distance) const { return fma(distance, direction, origin); }
  AKTIS_FUNCTION bool wants(double distance) const { return distance > after && distance < t; }

  /// A pair of faces has the sides -1 and +1, of which the ray leaves by `exit`. These are the
  /// first and the last that it wants.
  AKTIS_FUNCTION int first_side(int exit) const {
    return sense == Sense::both ? -1 : sense == Sense::exits ? exit : -exit;
  }
  AKTIS_FUNCTION int last_side(int exit) const {
    return sense == Sense::both ? 1 : first_side(exit);
  }

  /// Records a hit at a distance that the ray `wants`, unless it lies outside its face. Faces
  /// extend beyond their edges by the rounding, so that no ray slips between two.
  AKTIS_FUNCTION void offer(int number, double distance, const Vec3d& outwards, double margin,
                            double to_silhouette = far) {
    const double along = dot(outwards, direction);
    const double projected_margin = margin * std::abs(along);
    if (projected_margin < -rounding || margin < -0x1p16 * rounding) return;
    t = distance;
    slope = static_cast<float>(along);
    face = number;
    normal = cast<float>(outwards);
    clearance = static_cast<float>(min(projected_margin, to_silhouette));
  }

  /// A face on the plane where dot(outwards, point) is `height`.
  template <class Margin>
  AKTIS_FUNCTION void test_plane(int number, const Vec3d& outwards, double height,
                                 const Margin& margin) {
    const double along = dot(outwards, direction);
    if (std::abs(along) < 1e-14 || sense == (along > 0 ? Sense::entries : Sense::exits)) return;
    const double distance = (height - dot(outwards, origin)) / along;
    if (wants(distance)) offer(number, distance, outwards, margin(at(distance)));
  }

  /// The two faces of the box `half` that are perpendicular to `axis`. Their numbers are 2 * axis
  /// on the negative side, and one more on the positive side.
  template <class Margin>
  AKTIS_FUNCTION void test_slab(const Vec3d& half, int axis, const Margin& margin) {
    const double along = direction[axis];
    if (std::abs(along) < 1e-14) return;
    const double inverse = 1 / along;
    const int exit = along > 0 ? 1 : -1;
    AKTIS_NO_UNROLL
    for (int side = first_side(exit); side <= last_side(exit); side += 2) {
      const double distance = (side * half[axis] - origin[axis]) * inverse;
      if (!wants(distance)) continue;
      const double s = side;
      offer(2 * axis + (side + 1) / 2, distance,
            {axis == 0 ? s : 0, axis == 1 ? s : 0, axis == 2 ? s : 0}, margin(at(distance)));
    }
  }

  /// A face on a sphere about the origin, for the ray o + t d. Leaving an axis out of `o` and `d`
  /// makes it a cylinder along that axis. A `concave` face has the solid outside it. After Haines
  /// et al., "Precision improvements for ray/sphere intersection", Ray Tracing Gems, 2019.
  template <class Margin>
  AKTIS_FUNCTION void test_round(int number, const Vec3d& o, const Vec3d& d, double radius,
                                 bool concave, const Margin& margin) {
    if (dot(d, d) < 1e-28) return;
    const double inverse = 1 / dot(d, d);
    const double middle = -dot(o, d) * inverse;
    const Vec3d closest = fma(middle, d, o);
    const double depth = std::fma(radius, radius, -dot(closest, closest));
    if (depth <= 0) return;
    const double half_chord = std::sqrt(depth * inverse);
    const double curvature = 1 / radius;
    const double scale = concave ? -curvature : curvature;
    const int exit = concave ? -1 : 1;
    AKTIS_NO_UNROLL
    for (int side = first_side(exit); side <= last_side(exit); side += 2) {
      const double distance = middle + side * half_chord;
      if (!wants(distance)) continue;
      offer(number, distance, scale * fma(side * half_chord, d, closest), margin(at(distance)),
            0.5 * depth * curvature);
    }
  }
};

/// A range of angles about the z axis.
struct Sector {
  SinCos start{0, 1}, end{0, 1};
  double sweep = 360;

  /// How far a point lies within the range.
  AKTIS_FUNCTION double margin(const Vec3d& p) const {
    if (sweep >= 360) return 1e30;
    const double past_start = std::fma(p.y, start.cos, -p.x * start.sin);
    const double before_end = std::fma(p.x, end.sin, -p.y * end.cos);
    return sweep <= 180 ? min(past_start, before_end) : max(past_start, before_end);
  }
};

/// How far a point lies within the box that reaches `half` from the origin, along each axis.
AKTIS_FUNCTION Vec3d box_margins(const Vec3d& half, const Vec3d& p) {
  return {half.x - std::abs(p.x), half.y - std::abs(p.y), half.z - std::abs(p.z)};
}

}  // namespace aktis

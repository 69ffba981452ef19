// Sets of points whose distances from a plane, a point or an axis can be bounded in closed form.
// Set-up proves with these bounds that two faces do not touch. They are conservative, and exact for
// flat faces, spheres and parallel tubes.
#pragma once

#include "geometry/mesh/triangle.hpp"
#include "geometry/shapes/primitive.hpp"

namespace aktis {

struct Interval {
  double lower, upper;

  bool holds(double value, double margin) const {
    return lower <= value + margin && upper >= value - margin;
  }
};

/// How far two intervals lie apart; negative if they overlap.
inline double gap(const Interval& a, const Interval& b) {
  return std::max(a.lower - b.upper, b.lower - a.upper);
}

inline Vec3d without_z(const Vec3d& a) { return {a.x, a.y, 0}; }

/// A placed primitive. For a face, it is one of no thickness.
struct Patch {
  Primitive solid;
  Transform frame;

  static Patch of_box(const Bounds& box, const Transform& placement) {
    return {Box::Prepared{0.5 * box.size()},
            {placement.rotation, placement.to_outer(box.centre())}};
  }

  Patch transformed(const Transform& placement) const { return {solid, placement * frame}; }
  Vec3d axis(int i) const {
    return {frame.rotation.x[i], frame.rotation.y[i], frame.rotation.z[i]};
  }
};

/// The range of the dot products of the points with a unit vector.
Interval along(const Patch& patch, const Vec3d& unit);
Interval along(const Triangle& triangle, const Vec3d& unit);

/// The range of the points' distances from the origin.
Interval from_origin(const Patch& patch);
Interval from_origin(const Triangle& triangle);

/// The range of the points' distances from the z axis.
Interval from_z_axis(const Patch& patch);
Interval from_z_axis(const Triangle& triangle);

/// A lower bound on the distance from the z axis, since no point is nearer to it than to a plane
/// through it. It tries the plane that faces `towards`, and those along the patch's axes.
double least_distance_from_z_axis(const Patch& patch, const Vec3d& towards);

}  // namespace aktis

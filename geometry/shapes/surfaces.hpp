// The exact surfaces that faces lie on, for set-up; first_hit.hpp has their ray tests. A kind of
// surface is one type, and one entry in FaceSurface. In the solid's frame, each type has:
//
//   depths(points)  the range of the distances by which a Patch or a Triangle lies on the side of
//                   the surface that has the solid; negative on the other side
//   normal(point)   a normal of any length and sign, near that point
#pragma once

#include <variant>

#include "geometry/shapes/patch.hpp"

namespace aktis {

inline Interval depths_below(double height, const Interval& a) {
  return {height - a.upper, height - a.lower};
}

/// Where dot(outwards, point) is `height`.
struct PlaneSurface {
  Vec3d outwards;
  double height;

  template <class Points>
  Interval depths(const Points& points) const {
    return depths_below(height, along(points, outwards));
  }
  Vec3d normal(const Vec3d& /*point*/) const { return outwards; }
};

/// About the origin.
struct SphereSurface {
  double radius;

  template <class Points>
  Interval depths(const Points& points) const {
    return depths_below(radius, from_origin(points));
  }
  static Vec3d normal(const Vec3d& point) { return point; }
};

/// About the z axis.
struct CylinderSurface {
  double radius;
  bool concave;  ///< the solid lies outside it

  template <class Points>
  Interval depths(const Points& points) const {
    const Interval r = from_z_axis(points);
    return concave ? Interval{r.lower - radius, r.upper - radius} : depths_below(radius, r);
  }
  static Vec3d normal(const Vec3d& point) { return without_z(point); }
};

using FaceSurface = std::variant<PlaneSurface, SphereSurface, CylinderSurface>;

}  // namespace aktis

// The curves that a profile may have, from the numbers by which users know them. Bad input throws
// InputError with no `where`.
#pragma once

#include "geometry/shapes/faces/contour.hpp"

namespace aktis {

/// The fraction by which a radius may be changed to fit numbers that were typed to a few digits.
inline constexpr double typed_rounding = 1e-3;

/// The shorter arc of the ellipse or circle whose semi-axes lie along r and z. Both are scaled
/// within `typed_rounding` if that centres the arc on the axis, or lets it reach its ends.
Arc arc_with_semi_axes(Point2 from, Point2 to, Point2 semi_axes, bool anticlockwise);

/// An arc of a circle, or a line. It is centred on the axis if it then misses `through` by less
/// than `typed_rounding` of that point's distance from the chord.
Arc arc_through(Point2 from, Point2 through, Point2 to);

/// z = vertex_z + r^2 / (R + R sqrt(1 - (1 + k) r^2 / R^2)), as in a lens's prescription.
struct ConicSurface {
  double vertex_radius = 0;   ///< R; positive if the centre of curvature lies above the vertex
  double conic_constant = 0;  ///< k
  double vertex_z = 0;
};

Arc arc_of(const ConicSurface& surface, double from_r, double to_r);

/// A compound parabolic concentrator, whose exit is at z = 0 and whose entrance faces +z.
struct WinstonCone {
  double exit_radius = 0;
  double entrance_radius = 0;      ///< of the whole cone: the exit's over the acceptance's sine
  std::optional<double> height{};  ///< if it is cut short
};

/// From the exit to the entrance.
Arc arc_of(const WinstonCone& cone);

/// Where an arc of the conic that rises passes the height `z`.
double radius_on_rising(const Conic& conic, double z);

}  // namespace aktis

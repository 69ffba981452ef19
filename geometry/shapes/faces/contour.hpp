// Profiles of lines and arcs of conics, in the plane of r (a point's x) and z (its y).
#pragma once

#include <array>
#include <vector>

#include "geometry/shapes/faces/exact_surface.hpp"
#include "geometry/shapes/tessellation/outline.hpp"

namespace aktis {

/// A line, or an arc of a conic, which is negative on its left. Both ends lie on the conic within
/// rounding. They are equal only for a whole ellipse.
struct Arc {
  Point2 from, to;
  Conic conic;
};

/// Each arc begins exactly where the one before it ends.
using Contour = std::vector<Arc>;

Arc line(Point2 from, Point2 to);

/// The lines between the points, without those that have no length.
Contour polyline(const Outline& points);

/// As `polyline`, and back to the first point.
Contour polygon(Outline points);

/// An arc of the ellipse or circle whose semi-axes lie along r and z.
Arc elliptic_arc(Point2 from, Point2 to, Point2 centre, Point2 semi_axes, bool anticlockwise);

/// The arc that turns by less than 180 degrees. The conic may have either sign and any scale, and
/// must pass through its (r0, z0).
Arc conic_arc(Point2 from, Point2 to, Conic conic);

/// The arc whose tangents at both ends meet at `control`. A weight of 1 gives a parabola, a lower
/// one an ellipse, and a higher one a hyperbola.
Arc bezier_arc(Point2 from, Point2 control, Point2 to, double weight);

Arc reversed(const Arc& arc);
Contour reversed(const Contour& contour);

/// The distance from a point near the conic to it, to first order.
double distance_to_conic(const Conic& conic, Point2 point);

/// A rational quadratic Bézier curve: a line, or a short arc of a conic.
struct ConicBezier {
  Point2 start, control, end;
  double weight = 1;

  /// For a parameter from 0 to 1.
  Point2 at(double t) const { return split(t)[0].end; }
  std::array<ConicBezier, 2> split(double t) const;
  /// For a curve that is monotone in z; that of the nearer end for a height beyond it.
  double parameter_at_height(double z) const;
  /// The greatest dot product of one of its points with `direction`.
  double support(Point2 direction) const;
  /// Into how many equal steps of its parameter to cut it, for `segments` to a circle.
  int steps(int segments) const;
};

/// The arc in pieces, each of which turns by at most 90 degrees and is monotone in z. Throws
/// InputError with no `where` if the conic does not lead from the one end to the other.
std::vector<ConicBezier> beziers(const Arc& arc);

/// Points along the contour, with both its ends, and about `segments` to a circle.
Outline sampled(const Contour& contour, int segments);

}  // namespace aktis

// Lines, and arcs of circles that turn by at most 90 degrees. Curves that are made of these have
// offsets that are made of them too.
#pragma once

#include "geometry/shapes/faces/contour.hpp"

namespace aktis {

struct CircularArc : Arc {
  bool is_approximate = false;  ///< it stands for a part of another curve
};

using CircularArcs = std::vector<CircularArc>;

inline Point2 left_of(Point2 a) { return {0 - a.y, a.x}; }

/// Of an arc of a circle; positive if it turns left.
inline double curvature_of(const Arc& arc) { return 2 * arc.conic.rr; }

/// The unit tangent at a point of the arc.
Point2 tangent_at(const Arc& arc, Point2 point);

/// The arc that leaves `from` along a unit tangent with this curvature, and so comes to `to`.
Arc circular_arc(Point2 from, Point2 tangent, double curvature, Point2 to);

/// The contour as such lines and arcs, each of them monotone in z. Other conics become pairs of
/// arcs (biarcs), which keep the tangent continuous and lie within `tolerance` of the conic.
CircularArcs as_circular_arcs(const Contour& contour, double tolerance);

/// Replaces runs of approximate arcs, where it can within `tolerance`, by conics that are centred
/// on the axis. The tangent stays continuous, and they revolve into quadrics, which are faster to
/// trace.
Contour with_axial_conics(const CircularArcs& arcs, double tolerance);

Point2 middle_of(const Arc& arc);

double distance_to_arc(const Arc& arc, Point2 point);

/// Grows along the arc, from 0 at its beginning to about its length at its end.
double position_on(const Arc& arc, Point2 point);

/// The point where `arc` passes from the left of `other` to its right, at an angle well above
/// rounding. It may lie up to `margin` beyond the ends of either.
std::optional<Point2> crossing_to_right(const Arc& arc, const Arc& other, double margin);

}  // namespace aktis

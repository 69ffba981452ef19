// Checks the profiles that users give, and closes them. Bad input throws InputError with no
// `where`.
#pragma once

#include <string>

#include "geometry/bvh/binary_bvh.hpp"
#include "geometry/shapes/faces/contour.hpp"

namespace aktis {

/// The anticlockwise loop around the region that a profile stands for. A profile that ends where it
/// begins is that loop; any other is closed by joining each end to the axis at its own z.
Contour solid_profile(const Contour& profile);

/// The profile as it is, but for rounding. Messages call it `name`.
Contour sheet_profile(const Contour& profile, const std::string& name);

/// Refuses contours that cross or touch themselves or each other. Lines on the axis make no faces,
/// and do not count.
void require_simple(const std::vector<Contour>& contours, const std::string& name);

/// Whether the profile ends where it begins, or has both ends on the axis.
bool is_closed(const Contour& profile);

/// Positive for a closed profile that runs anticlockwise.
double signed_area(const Contour& profile);

/// The beginning of each arc, and the end of the last.
Outline corners_of(const Contour& contour);

/// A polyline that lies within `sagitta` of the contour.
Outline flattened(const Contour& contour, double sagitta);

/// The box around a point or a curve, with r along x and z along y.
inline Bounds profile_box(Point2 point) { return {{point.x, point.y, 0}, {point.x, point.y, 0}}; }
Bounds profile_box(const ConicBezier& piece);

}  // namespace aktis

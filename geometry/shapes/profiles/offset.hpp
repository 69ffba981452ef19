// The inner face of a wall of even thickness, for a solid of revolution.
#pragma once

#include "geometry/shapes/faces/contour.hpp"

namespace aktis {

/// The fraction of its thickness by which a wall may be off behind a conic that is not a circle.
inline constexpr double offset_error = 1e-3;

/// The edge of the region that is at least `thickness` from `outer`. Both run from the axis to the
/// axis with the region on their left. Each arc of the result is monotone in z.
/// Throws InputError with no `where` unless the region is one piece around one interval of the
/// axis.
Contour inward_offset(const Contour& outer, double thickness);

}  // namespace aktis

// The inner face of a wall of even thickness, for a solid of revolution.
#pragma once

#include "geometry/shapes/tessellation/revolve.hpp"

namespace aktis {

/// `outer` runs from the axis to the axis with the solid on its left, and so does the result: the
/// edge of the region that is at least `thickness` from it. Around a concave corner that edge is an
/// arc, made of tangents, `segments` to a circle, so the wall is nowhere thinner than asked. Throws
/// InputError unless the region is a single piece around one interval of the axis.
Profile inward_offset(const Profile& outer, double thickness, int segments);

double distance_to_polyline(Point2 point, const Outline& polyline);

}  // namespace aktis

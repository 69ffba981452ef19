// Meshes that stand for the exact primitives.
#pragma once

#include "geometry/shapes/shape.hpp"

namespace aktis {

/// Each is closed, welded and wound outwards, with its vertices on the true surface, `segments`
/// facets to a full circle, and `facet_error` set.
Mesh tessellate(const Box& box);
Mesh tessellate(const Sphere& sphere, int segments);
Mesh tessellate(const Tube& tube, int segments);

}  // namespace aktis

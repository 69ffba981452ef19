// Meshes that stand for primitives. Each is closed, welded and wound outwards, and has its
// `facet_error` set. A shape that is a mesh already comes back as it is.
#pragma once

#include "geometry/shapes/shape.hpp"

namespace aktis {

/// With `segments` facets to a full circle, and all vertices on the true surface.
Mesh tessellate(const Shape& shape, int segments = default_segments);

/// By the rules of the shapes that are always meshed (tessellation/meshed_solids.hpp), so that the
/// facets of the two kinds match. Bad input throws InputError with no `where`.
Mesh make_mesh(const Shape& shape, Tolerance tolerance = {});

}  // namespace aktis

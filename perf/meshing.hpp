// Meshes in place of exact shapes, for the benchmarks of triangles.
#pragma once

#include "geometry/shapes/shape.hpp"

namespace aktis::perf {

/// A welded mesh with `segments` facets round the axis, and `profile_segments` to a circle of the
/// profile. Throws InputError for a boolean, and for less than a full turn.
Mesh mesh_of_revolution(const CsgSolid& solid, int segments, int profile_segments);

}  // namespace aktis::perf

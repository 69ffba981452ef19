// Regions of a plane, and their booleans. Booleans of coaxial solids of revolution reduce to these.
#pragma once

#include <vector>

#include "geometry/shapes/booleans/boolean.hpp"
#include "geometry/shapes/tessellation/outline.hpp"

namespace aktis {

/// The points about which the loops, taken together, wind.
using Region = std::vector<Outline>;

/// Points within `margin` of each other or of an edge count as on it. The result has simple loops
/// with the region on their left, and no corner that is straight.
Region combine(const Region& first, Operation operation, const Region& second, double margin);

/// The corners of all loops, one loop after another.
Outline all_corners(const Region& region);

/// Anticlockwise triangles over all_corners that cover a result of `combine`.
std::vector<TriangleIndices> cover(const Region& region);

}  // namespace aktis

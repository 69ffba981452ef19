// Lays out an Atlas, on the host.
#pragma once

#include "geometry/bvh/bounds.hpp"
#include "geometry/navigation/locate/locator_grid.hpp"
#include "geometry/scene/scene.hpp"

namespace aktis {

struct AtlasPlan {
  LocatorGrid locator_grid;  ///< without its cells
  Location root;             ///< from which they are surveyed
};

/// For about `queries` points within `box`, which is not empty. Its cells are nearly cubes, and few
/// enough to cost less than the points.
AtlasPlan plan_atlas(const Scene& scene, const Bounds& box, double queries);

}  // namespace aktis

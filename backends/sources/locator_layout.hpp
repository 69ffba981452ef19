// Chooses the size and the cells of a LocatorGrid, on the host.
#pragma once

#include "geometry/bvh/bounds.hpp"
#include "geometry/navigation/locate/locator_grid.hpp"
#include "geometry/scene/scene.hpp"

namespace aktis {

struct LocatorLayout {
  LocatorGrid locator_grid;  ///< without its cells
  Location root;             ///< the known point from which the cells are located
};

/// Lays out a grid for locating about `queries` points in `box`, which must not be empty. Its cells
/// are nearly cubes, and few enough that locating them costs less than locating the points.
LocatorLayout lay_out_locator(const Scene& scene, const Bounds& box, double queries);

}  // namespace aktis

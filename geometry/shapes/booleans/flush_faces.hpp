// Makes faces that are meant to be flush exactly so. Exact arithmetic takes 0.1 + 0.2 and 0.3, or
// two rotated faces, to differ, and would leave a skin of no thickness over a pocket.
#pragma once

#include <vector>

#include "geometry/bvh/bounds.hpp"
#include "geometry/mesh/mesh.hpp"
#include "geometry/shapes/booleans/exact_solid.hpp"

namespace aktis {

/// Takes meshes in one frame, whose coordinates are uncertain by `margin` and by their `rounding`.
/// Vertices of different meshes that agree within that become equal. The result has, for each mesh,
/// the pins that put its vertices exactly on the planes that it shares with another.
std::vector<std::vector<exact::Pin>> make_flush(std::vector<Mesh>& meshes, double margin);

/// The widest gap between two boxes along any axis; negative if they overlap.
inline double box_gap(const Bounds& a, const Bounds& b) {
  const Vec3d above = b.lower - a.upper, below = a.lower - b.upper;
  return std::max({above.x, above.y, above.z, below.x, below.y, below.z});
}

}  // namespace aktis

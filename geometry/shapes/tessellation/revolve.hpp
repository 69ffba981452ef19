// Meshes of solids of revolution about the z axis.
#pragma once

#include "geometry/mesh/mesh.hpp"
#include "geometry/shapes/tessellation/outline.hpp"
#include "geometry/shapes/tessellation/segments.hpp"

namespace aktis {

/// The angles at which a profile is placed: the multiples of 360 / segments within the range, and
/// the range's two ends.
struct AngularGrid {
  int segments = default_segments;
  AngleRange angles;
  /// If not 0, the range has this many equal flat sides instead, which are the true shape.
  int sides = 0;
};

/// A closed mesh, wound outwards, from a simple, anticlockwise polygon of points {r, z} with r >=
/// 0. Bad input throws InputError with no `where`.
Mesh sweep_solid(const Outline& polygon, const AngularGrid& grid);

}  // namespace aktis

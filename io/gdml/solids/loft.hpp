// Solids with four sides between two planes of z.
#pragma once

#include <array>
#include <functional>

#include "geometry/mesh/mesh.hpp"

namespace aktis::solids {

/// Four corners of the bottom, anticlockwise seen from +z, then those above them. Some may
/// coincide.
using Corners = std::array<Vec3d, 8>;

/// The mesh of a solid whose sides are flat.
Mesh hexahedron(const Corners& corners);

/// Each side is ruled between its bottom edge and its top edge, and may be twisted.
Mesh ruled_hexahedron(const Corners& corners, int segments);

struct Loft {
  /// A point of a side, 0 to 3. As u goes from 0 to 1 it runs anticlockwise to the next side's
  /// start, at one z; v goes from the bottom, 0, to the top, 1.
  std::function<Vec3d(int side, double u, double v)> surface;
  std::array<int, 4> columns{};
  int slices = 1;
};

/// Meshes the loft, and measures its facet error.
Mesh make_mesh(const Loft& loft);

/// The cells across a twisted side, and along a twist in radians, that match a circle's segments.
int twisted_columns(int segments);
int twisted_slices(double twist, int segments);

}  // namespace aktis::solids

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

/// A point of a side, 0 to 3. As u goes from 0 to 1 it runs anticlockwise to the next side's start,
/// at one z; v goes from the bottom, 0, to the top, 1.
using LoftSurface = std::function<Vec3d(int side, double u, double v)>;

/// Meshes the solid within the sides, and measures its facet error. Neighbouring facets turn by at
/// most half as much as those of a circle of `segments`, and by less in a slender solid, as far as
/// 8 `segments`^2 triangles allow.
Mesh mesh_loft(const LoftSurface& surface, int segments);

}  // namespace aktis::solids

// Repairs of a mesh. Each keeps the order of the triangles that remain.
#pragma once

#include <cstddef>

#include "geometry/mesh/mesh.hpp"

namespace aktis {

/// Merges vertices with equal coordinates and removes unused ones.
void weld_equal_vertices(Mesh& mesh);

/// Merges vertices on open edges that lie within `tolerance` of each other, and leaves all others,
/// so that thin features survive. Returns how many vertices moved.
std::size_t weld_open_edges(Mesh& mesh, double tolerance);

/// Drops triangles without area from a welded mesh, and returns how many. A closed mesh stays
/// closed: where three corners lie on a line, the neighbour across the long edge is split.
std::size_t drop_degenerate_triangles(Mesh& mesh);

/// Drops each triangle that has the corners and winding of an earlier one, and returns how many.
std::size_t drop_repeated_triangles(Mesh& mesh);

/// Winds each shell of a welded mesh consistently and outwards, but a cavity inwards. Bodies that
/// touch or overlap stay outward. Returns how many triangles were flipped.
std::size_t orient_outwards(Mesh& mesh);

}  // namespace aktis

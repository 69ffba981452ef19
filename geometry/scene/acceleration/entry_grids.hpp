// Builds the entry grids of round meshes. See geometry/navigation/traversal/entry_grid.hpp.
#pragma once

#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// A mesh's BVH in the tables, and its two spheres as an Instance has them.
struct RoundMesh {
  BvhLink root;
  std::uint32_t triangle_pairs;
  float radius, inscribed_radius;
  double margin;  ///< by which the boxes of its BVH are padded
};

/// Appends cells and nodes to the tables, unless the mesh is too small or not round enough to gain.
EntryGrid add_entry_grid(GeometryTables& tables, const RoundMesh& mesh);

}  // namespace aktis

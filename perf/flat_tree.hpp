// Times the tree of a scene's meshes, as if all their copies were one mesh.
#pragma once

#include "geometry/scene/scene.hpp"
#include "perf/timing.hpp"

namespace aktis::perf {

struct FlatTree {
  WideBvh tree;
  std::uint64_t digest = 0;  ///< of its nodes
  /// From boxes on the host to the binary tree and the walked nodes on the host; the second half of
  /// that alone; and a refit of the binary tree.
  Spread seconds, collapse_seconds, refit_seconds;
};

/// It makes the calls that a Scene makes. The leaves are pairs of triangles, as there.
FlatTree time_flat_tree(const Scene& scene, const BvhBuilder& trees, std::uint64_t repeats);

}  // namespace aktis::perf

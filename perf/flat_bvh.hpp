// Times the BVH of a scene's meshes, as if all their copies were one mesh.
#pragma once

#include "geometry/scene/scene.hpp"
#include "perf/timing.hpp"

namespace aktis::perf {

struct FlatBvh {
  WideBvh bvh;
  std::uint64_t digest = 0;  ///< of its nodes
  /// From boxes on the host to the binary BVH and its wide nodes on the host; the second half of
  /// that alone; and a refit of the binary BVH.
  Spread seconds, collapse_seconds, refit_seconds;
};

/// It makes the calls that a Scene makes. The leaves are pairs of triangles, as there.
FlatBvh time_flat_bvh(const Scene& scene, const BvhBuilder& builder, std::uint64_t repeats);

}  // namespace aktis::perf

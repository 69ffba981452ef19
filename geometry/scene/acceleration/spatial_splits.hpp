// Spatial splits: several boxes for a large or long quad that lies aslant in its own. After Ernst
// and Greiner, "Early split clipping for bounding volume hierarchies", 2007.
#pragma once

#include <functional>
#include <vector>

#include "geometry/bvh/binary_bvh.hpp"
#include "geometry/navigation/geometry_view.hpp"

namespace aktis {

struct QuadPieces {
  std::vector<Bounds> boxes;
  std::vector<std::uint32_t>
      triangle_pairs;  ///< the one that each box holds a part of; they ascend
};

/// Fewer than twice as many as `tree` has leaves, or none if that would gain little. `corners`
/// gives those of the tree's items.
QuadPieces split_quads(const BinaryBvh& tree,
                       const std::function<ExactTrianglePair(std::uint32_t)>& corners);

}  // namespace aktis

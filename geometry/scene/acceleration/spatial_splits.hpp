// Spatial splits: several boxes for a large or long triangle pair that lies diagonally in its own
// box. After Ernst and Greiner, "Early split clipping for bounding volume hierarchies", 2007.
#pragma once

#include <functional>
#include <vector>

#include "geometry/bvh/binary_bvh.hpp"
#include "geometry/navigation/geometry_view.hpp"

namespace aktis {

struct SplitPieces {
  std::vector<Bounds> boxes;
  std::vector<std::uint32_t> triangle_pairs;  ///< by box: the pair that it covers; ascending
};

/// Returns fewer than twice as many boxes as `bvh` has leaves, or none if splits would gain little.
/// `corners` gives the triangle pair of each of the BVH's items.
SplitPieces split_triangle_pairs(const BinaryBvh& bvh,
                                 const std::function<ExactTrianglePair(std::uint32_t)>& corners);

}  // namespace aktis

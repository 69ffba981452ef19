// Collapses a binary tree into the nodes that kernels walk.
#pragma once

#include <functional>
#include <vector>

#include "geometry/bvh/binary_tree.hpp"
#include "geometry/bvh/node.hpp"

namespace aktis {

struct WideTree {
  Link root = Link::to(Target::nothing);
  std::uint32_t nodes = 0, leaves = 0, depth = 0;
  double cost = 0;  ///< nodes and leaves met by a random line through the root's box
};

struct WideTreeFrame {
  Target nodes = Target::world_node;
  Vec3d origin;       ///< subtracted from every box
  double margin = 0;  ///< added around every box, for the rounding of rays; above 0
};

/// Appends to `nodes`. `leaf(item)` gives each item's link, and is called in the tree's order.
WideTree append_wide_tree(const BinaryTree& tree, const WideTreeFrame& frame,
                          const std::function<Link(std::uint32_t)>& leaf, std::vector<Node>& nodes);

}  // namespace aktis

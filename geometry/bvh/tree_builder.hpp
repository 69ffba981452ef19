// Makes the trees of a Scene. This one works on the host; backends/trees has one that uses a
// device. What a ray meets does not depend on which made its trees.
#pragma once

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

class TreeBuilder {
 public:
  virtual ~TreeBuilder() = default;

  virtual BinaryTree build(const std::vector<Bounds>& items) const;
  /// A tree of the same shape around new boxes, one for each of its leaves.
  virtual BinaryTree refit(const BinaryTree& tree, const std::vector<Bounds>& items) const;
  /// Appends the nodes that kernels walk. `leaves` has each item's link.
  virtual WideTree collapse(const BinaryTree& tree, const WideTreeFrame& frame,
                            const std::vector<Link>& leaves, std::vector<Node>& nodes) const;
};

}  // namespace aktis

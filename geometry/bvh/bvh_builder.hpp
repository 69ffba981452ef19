// Makes the trees of a Scene. This one works on the host; backends/trees has one that uses a
// device. What a ray meets does not depend on which made its trees.
#pragma once

#include <vector>

#include "geometry/bvh/binary_bvh.hpp"
#include "geometry/bvh/node.hpp"

namespace aktis {

struct WideBvh {
  BvhLink root = BvhLink::to(LinkTarget::nothing);
  std::uint32_t nodes = 0, leaves = 0, depth = 0;
  double cost = 0;  ///< nodes and leaves met by a random line through the root's box
};

struct WideBvhFrame {
  LinkTarget nodes = LinkTarget::world_node;
  Vec3d origin;       ///< subtracted from every box
  double margin = 0;  ///< added around every box, for the rounding of rays; above 0
};

class BvhBuilder {
 public:
  virtual ~BvhBuilder() = default;

  virtual BinaryBvh build(const std::vector<Bounds>& items) const;
  /// A tree of the same shape around new boxes, one for each of its leaves.
  virtual BinaryBvh refit(const BinaryBvh& tree, const std::vector<Bounds>& items) const;
  /// Appends the nodes that kernels walk. `leaves` has each item's link.
  virtual WideBvh collapse(const BinaryBvh& tree, const WideBvhFrame& frame,
                           const std::vector<BvhLink>& leaves, std::vector<BvhNode>& nodes) const;
};

}  // namespace aktis

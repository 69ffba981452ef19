// Builds the BVHs of a Scene on the host. DeviceBvhBuilder (backends/bvh) overrides it to build
// large ones in kernels. What a ray hits does not depend on the builder.
#pragma once

#include <vector>

#include "geometry/bvh/binary_bvh.hpp"
#include "geometry/bvh/node.hpp"

namespace aktis {

/// The root and the statistics of a BVH that kernels traverse.
struct WideBvh {
  BvhLink root = BvhLink::to(LinkTarget::nothing);
  std::uint32_t nodes = 0, leaves = 0, depth = 0;
  double cost = 0;  ///< nodes and leaves met by a random line through the root's box
};

/// The coordinates in which a wide BVH stores its boxes.
struct WideBvhFrame {
  LinkTarget nodes = LinkTarget::world_node;  ///< the kind of the links to its inner nodes
  Vec3d origin;                               ///< subtracted from every box
  double margin = 0;  ///< added around every box, for the rounding of rays; above 0
};

class BvhBuilder {
 public:
  virtual ~BvhBuilder() = default;

  virtual BinaryBvh build(const std::vector<Bounds>& items) const;
  /// A BVH of the same structure around new boxes, one for each of its leaves.
  virtual BinaryBvh refit(const BinaryBvh& bvh, const std::vector<Bounds>& items) const;
  /// Appends the wide nodes that kernels traverse to `nodes`. `leaves` has each item's link.
  virtual WideBvh collapse(const BinaryBvh& bvh, const WideBvhFrame& frame,
                           const std::vector<BvhLink>& leaves, std::vector<BvhNode>& nodes) const;
};

}  // namespace aktis

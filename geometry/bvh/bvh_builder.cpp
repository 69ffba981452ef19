#include "geometry/bvh/bvh_builder.hpp"

#include "geometry/bvh/collapse.hpp"

namespace aktis {

BinaryBvh BvhBuilder::build(const std::vector<Bounds>& items) const { return BinaryBvh(items); }

BinaryBvh BvhBuilder::refit(const BinaryBvh& tree, const std::vector<Bounds>& items) const {
  HostMachine machine;
  return tree.empty() ? tree : refit_tree(machine, tree, items);
}

WideBvh BvhBuilder::collapse(const BinaryBvh& tree, const WideBvhFrame& frame,
                             const std::vector<BvhLink>& leaves,
                             std::vector<BvhNode>& nodes) const {
  HostMachine machine;
  return collapse_tree(machine, tree, frame, leaves, nodes);
}

}  // namespace aktis

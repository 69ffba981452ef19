#include "geometry/bvh/tree_builder.hpp"

#include "geometry/bvh/collapse.hpp"

namespace aktis {

BinaryTree TreeBuilder::build(const std::vector<Bounds>& items) const { return BinaryTree(items); }

BinaryTree TreeBuilder::refit(const BinaryTree& tree, const std::vector<Bounds>& items) const {
  HostMachine machine;
  return tree.empty() ? tree : refit_tree(machine, tree, items);
}

WideTree TreeBuilder::collapse(const BinaryTree& tree, const WideTreeFrame& frame,
                               const std::vector<Link>& leaves, std::vector<Node>& nodes) const {
  HostMachine machine;
  return collapse_tree(machine, tree, frame, leaves, nodes);
}

}  // namespace aktis

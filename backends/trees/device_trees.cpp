#include "backends/trees/device_trees.hpp"

#include "backends/trees/kokkos_machine.hpp"
#include "geometry/bvh/cluster.hpp"
#include "geometry/bvh/collapse.hpp"
#include "geometry/bvh/reinsert.hpp"

namespace aktis {
namespace {

constexpr int reinsertion_rounds = 3;

template <class Work>
auto with_machine(const std::string& backend, std::size_t leaves, const Work& work) {
  return with_space(backend, [&](auto space) {
    KokkosMachine<decltype(space)> machine(space, 2 * leaves * sizeof(BinaryTree::Node));
    return work(machine);
  });
}

}  // namespace

BinaryTree DeviceTrees::build(const std::vector<Bounds>& items) const {
  if (items.size() < least_) return TreeBuilder::build(items);
  return with_machine(backend_, items.size(), [&](auto& machine) {
    const Array<const Bounds> boxes = machine.lend(items.data(), items.size());
    Draft draft = cluster(machine, boxes.get(), static_cast<std::uint32_t>(items.size()));
    reinsert(machine, draft, reinsertion_rounds);
    return finish(machine, std::move(draft), boxes.get());
  });
}

BinaryTree DeviceTrees::refit(const BinaryTree& tree, const std::vector<Bounds>& items) const {
  if (tree.leaves() < least_) return TreeBuilder::refit(tree, items);
  return with_machine(backend_, tree.leaves(),
                      [&](auto& machine) { return refit_tree(machine, tree, items); });
}

WideTree DeviceTrees::collapse(const BinaryTree& tree, const WideTreeFrame& frame,
                               const std::vector<Link>& leaves, std::vector<Node>& nodes) const {
  if (tree.leaves() < least_) return TreeBuilder::collapse(tree, frame, leaves, nodes);
  return with_machine(backend_, tree.leaves(), [&](auto& machine) {
    return collapse_tree(machine, tree, frame, leaves, nodes);
  });
}

}  // namespace aktis

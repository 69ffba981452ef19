#include "backends/bvh/device_bvh_builder.hpp"

#include "backends/bvh/kokkos_executor.hpp"
#include "geometry/bvh/collapse.hpp"
#include "geometry/bvh/ploc.hpp"
#include "geometry/bvh/reinsertion.hpp"

namespace aktis {
namespace {

constexpr int reinsertion_rounds = 3;

template <class Work>
auto with_machine(const std::string& backend, std::size_t leaves, const Work& work) {
  return with_space(backend, [&](auto space) {
    KokkosMachine<decltype(space)> machine(space, 2 * leaves * sizeof(BinaryBvh::Node));
    return work(machine);
  });
}

}  // namespace

BinaryBvh DeviceBvhBuilder::build(const std::vector<Bounds>& items) const {
  if (items.size() < least_) return BvhBuilder::build(items);
  return with_machine(backend_, items.size(), [&](auto& machine) {
    const Array<const Bounds> boxes = machine.lend(items.data(), items.size());
    Draft draft = cluster(machine, boxes.get(), static_cast<std::uint32_t>(items.size()));
    reinsert(machine, draft, reinsertion_rounds);
    return finish(machine, std::move(draft), boxes.get());
  });
}

BinaryBvh DeviceBvhBuilder::refit(const BinaryBvh& tree, const std::vector<Bounds>& items) const {
  if (tree.leaves() < least_) return BvhBuilder::refit(tree, items);
  return with_machine(backend_, tree.leaves(),
                      [&](auto& machine) { return refit_tree(machine, tree, items); });
}

WideBvh DeviceBvhBuilder::collapse(const BinaryBvh& tree, const WideBvhFrame& frame,
                                   const std::vector<BvhLink>& leaves,
                                   std::vector<BvhNode>& nodes) const {
  if (tree.leaves() < least_) return BvhBuilder::collapse(tree, frame, leaves, nodes);
  return with_machine(backend_, tree.leaves(), [&](auto& machine) {
    return collapse_tree(machine, tree, frame, leaves, nodes);
  });
}

}  // namespace aktis

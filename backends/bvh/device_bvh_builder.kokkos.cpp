#include "backends/bvh/device_bvh_builder.hpp"

#include "backends/bvh/kokkos_executor.hpp"
#include "geometry/bvh/collapse.hpp"
#include "geometry/bvh/ploc.hpp"
#include "geometry/bvh/reinsertion.hpp"

namespace aktis {
namespace {

constexpr int reinsertion_rounds = 3;

template <class Work>
auto with_executor(const std::string& backend, std::size_t leaves, const Work& work) {
  return with_space(backend, [&](auto space) {
    KokkosExecutor<decltype(space)> executor(space, 2 * leaves * sizeof(BinaryBvh::Node));
    return work(executor);
  });
}

}  // namespace

BinaryBvh DeviceBvhBuilder::build(const std::vector<Bounds>& items) const {
  if (items.size() < min_leaves_) return BvhBuilder::build(items);
  return with_executor(backend_, items.size(), [&](auto& executor) {
    const ExecutorArray<const Bounds> boxes = executor.upload(items.data(), items.size());
    EditableBvh editable =
        build_ploc(executor, boxes.get(), static_cast<std::uint32_t>(items.size()));
    reinsert(executor, editable, reinsertion_rounds);
    return finalise(executor, std::move(editable), boxes.get());
  });
}

BinaryBvh DeviceBvhBuilder::refit(const BinaryBvh& bvh, const std::vector<Bounds>& items) const {
  if (bvh.leaves() < min_leaves_) return BvhBuilder::refit(bvh, items);
  return with_executor(backend_, bvh.leaves(),
                       [&](auto& executor) { return refit_bvh(executor, bvh, items); });
}

WideBvh DeviceBvhBuilder::collapse(const BinaryBvh& bvh, const WideBvhFrame& frame,
                                   const std::vector<BvhLink>& leaves,
                                   std::vector<BvhNode>& nodes) const {
  if (bvh.leaves() < min_leaves_) return BvhBuilder::collapse(bvh, frame, leaves, nodes);
  return with_executor(backend_, bvh.leaves(), [&](auto& executor) {
    return collapse_bvh(executor, bvh, frame, leaves, nodes);
  });
}

}  // namespace aktis

#include "geometry/bvh/bvh_builder.hpp"

#include "geometry/bvh/collapse.hpp"

namespace aktis {

BinaryBvh BvhBuilder::build(const std::vector<Bounds>& items) const { return BinaryBvh(items); }

BinaryBvh BvhBuilder::refit(const BinaryBvh& bvh, const std::vector<Bounds>& items) const {
  HostExecutor executor;
  return bvh.empty() ? bvh : refit_bvh(executor, bvh, items);
}

WideBvh BvhBuilder::collapse(const BinaryBvh& bvh, const WideBvhFrame& frame,
                             const std::vector<BvhLink>& leaves,
                             std::vector<BvhNode>& nodes) const {
  HostExecutor executor;
  return collapse_bvh(executor, bvh, frame, leaves, nodes);
}

}  // namespace aktis

// Builds large BVHs in kernels. This header does not include Kokkos.
#pragma once

#include <string>

#include "geometry/bvh/bvh_builder.hpp"

namespace aktis {

/// The BVHs are the same on every backend. They are in host memory, and may outlive the Runtime.
class DeviceBvhBuilder final : public BvhBuilder {
 public:
  /// BVHs of fewer than `min_leaves` leaves are left to the host. A Runtime must be running.
  explicit DeviceBvhBuilder(std::string backend, std::uint32_t min_leaves = 1U << 17U)
      : backend_(std::move(backend)), min_leaves_(std::max(min_leaves, 1U)) {}

  BinaryBvh build(const std::vector<Bounds>& items) const override;
  BinaryBvh refit(const BinaryBvh& bvh, const std::vector<Bounds>& items) const override;
  WideBvh collapse(const BinaryBvh& bvh, const WideBvhFrame& frame,
                   const std::vector<BvhLink>& leaves, std::vector<BvhNode>& nodes) const override;

 private:
  std::string backend_;
  std::uint32_t min_leaves_;
};

}  // namespace aktis

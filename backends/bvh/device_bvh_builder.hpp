// Builds large trees in kernels. No Kokkos is seen from here.
#pragma once

#include <string>

#include "geometry/bvh/bvh_builder.hpp"

namespace aktis {

/// Its trees are the same on every backend. They are in host memory, and may outlive the Runtime.
class DeviceBvhBuilder final : public BvhBuilder {
 public:
  static constexpr std::uint32_t usual_least = 1U << 17U;

  /// Trees of fewer than `least` leaves are left to the host. A Runtime must be running.
  explicit DeviceBvhBuilder(std::string backend, std::uint32_t least = usual_least)
      : backend_(std::move(backend)), least_(std::max(least, 1U)) {}

  BinaryBvh build(const std::vector<Bounds>& items) const override;
  BinaryBvh refit(const BinaryBvh& tree, const std::vector<Bounds>& items) const override;
  WideBvh collapse(const BinaryBvh& tree, const WideBvhFrame& frame,
                   const std::vector<BvhLink>& leaves, std::vector<BvhNode>& nodes) const override;

 private:
  std::string backend_;
  std::uint32_t least_;
};

}  // namespace aktis

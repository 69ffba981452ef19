// Builds large trees in kernels. No Kokkos is seen from here.
#pragma once

#include <string>

#include "geometry/bvh/tree_builder.hpp"

namespace aktis {

/// Its trees are the same on every backend. They are in host memory, and may outlive the Runtime.
class DeviceTrees final : public TreeBuilder {
 public:
  static constexpr std::uint32_t usual_least = 1U << 17U;

  /// Trees of fewer than `least` leaves are left to the host. A Runtime must be running.
  explicit DeviceTrees(std::string backend, std::uint32_t least = usual_least)
      : backend_(std::move(backend)), least_(std::max(least, 1U)) {}

  BinaryTree build(const std::vector<Bounds>& items) const override;
  BinaryTree refit(const BinaryTree& tree, const std::vector<Bounds>& items) const override;
  WideTree collapse(const BinaryTree& tree, const WideTreeFrame& frame,
                    const std::vector<Link>& leaves, std::vector<Node>& nodes) const override;

 private:
  std::string backend_;
  std::uint32_t least_;
};

}  // namespace aktis

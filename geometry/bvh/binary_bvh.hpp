// A binary tree of boxes with one item a leaf. The host queries it at set-up, and it is collapsed
// into the tree that kernels walk. It never changes, and its copies share their nodes.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "geometry/bvh/bounds.hpp"

namespace aktis {

class BinaryBvh {
 public:
  struct Node {
    Bounds bounds;
    std::uint32_t children = 0;  ///< the first of two neighbours; 0 for a leaf
    std::uint32_t item = 0;

    AKTIS_FUNCTION bool is_leaf() const { return children == 0; }
  };

  /// No leaf lies more steps than this below the root.
  static constexpr std::uint32_t max_height = 47;

  /// A subtree of this many leaves fits under a node that lies `depth` steps below the root.
  AKTIS_FUNCTION static bool fits(std::uint64_t leaves, std::uint32_t depth) {
    return leaves <= std::uint64_t{1} << (max_height - depth);
  }

  /// The surface-area heuristic gives the faster queries, and the median the faster build.
  enum class SplitMethod { sah, median };

  BinaryBvh() = default;
  explicit BinaryBvh(const std::vector<Bounds>& items, SplitMethod method = SplitMethod::sah);
  /// `nodes` has 2 * leaves - 1 entries.
  BinaryBvh(std::shared_ptr<const Node[]> nodes, std::uint32_t leaves)
      : nodes_(std::move(nodes)), leaves_(leaves) {}

  bool empty() const { return leaves_ == 0; }
  std::uint32_t leaves() const { return leaves_; }
  /// The number of nodes.
  std::uint32_t size() const { return empty() ? 0 : 2 * leaves_ - 1; }
  const Node* data() const { return nodes_.get(); }
  /// The root is node 0.
  const Node& operator[](std::uint32_t node) const { return nodes_[node]; }
  std::vector<Bounds> items() const;
  /// The inner nodes that a random line through the root's box meets.
  double cost() const;

  /// Calls `visit(item)` for each leaf for which `enter(bounds)` holds all the way down.
  template <class Enter, class Visit>
  void search(Enter&& enter, Visit&& visit, std::uint32_t from = 0) const {
    if (empty() || !enter(nodes_[from].bounds)) return;
    const Node& node = nodes_[from];
    if (node.is_leaf()) {
      visit(node.item);
    } else {
      search(enter, visit, node.children);
      search(enter, visit, node.children + 1);
    }
  }

  /// The least `measure(item)` below `limit`, where `bound(bounds)` is never above it.
  template <class Bound, class Measure>
  double minimise(double limit, Bound&& bound, Measure&& measure, std::uint32_t from = 0) const {
    if (empty()) return limit;
    const Node& node = nodes_[from];
    if (node.is_leaf()) return std::min(limit, measure(node.item));
    const double bounds[2] = {bound(nodes_[node.children].bounds),
                              bound(nodes_[node.children + 1].bounds)};
    const std::uint32_t nearer = bounds[1] < bounds[0] ? 1 : 0;
    for (const std::uint32_t side : {nearer, 1 - nearer}) {
      if (bounds[side] < limit) limit = minimise(limit, bound, measure, node.children + side);
    }
    return limit;
  }

 private:
  std::shared_ptr<const Node[]> nodes_;
  std::uint32_t leaves_ = 0;
};

}  // namespace aktis

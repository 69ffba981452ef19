// A binary bounding volume hierarchy (BVH) with one item in each leaf. Set-up queries it on the
// host, and collapses it into the wide BVH that kernels traverse. It is immutable, and its copies
// share their nodes.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "core/base/assert.hpp"
#include "geometry/bvh/bounds.hpp"

namespace aktis {

class BinaryBvh {
 public:
  struct Node {
    Bounds bounds;
    std::uint32_t children = 0;  ///< the index of the first of two adjacent nodes; 0 for a leaf
    std::uint32_t item = 0;

    AKTIS_FUNCTION bool is_leaf() const { return children == 0; }
    AKTIS_FUNCTION std::uint32_t child(std::uint32_t side) const { return children + side; }
  };

  /// No leaf lies more levels than this below the root.
  static constexpr std::uint32_t max_height = 47;

  /// Whether a balanced subtree of this many leaves, rooted at `depth`, ends within max_height.
  AKTIS_FUNCTION static bool fits(std::uint64_t leaves, std::uint32_t depth) {
    AKTIS_EXPECT(depth <= max_height);
    return leaves <= std::uint64_t{1} << (max_height - depth);
  }

  /// The surface-area heuristic (SAH) gives faster queries, and the median a faster build.
  enum class SplitMethod { sah, median };

  BinaryBvh() = default;
  explicit BinaryBvh(const std::vector<Bounds>& items, SplitMethod method = SplitMethod::sah);
  /// `nodes` has 2 * leaves - 1 entries.
  BinaryBvh(std::shared_ptr<const Node[]> nodes, std::uint32_t leaves)
      : nodes_(std::move(nodes)), leaves_(leaves) {
    AKTIS_EXPECT(is_valid());
  }

  bool empty() const { return leaves_ == 0; }
  std::uint32_t leaves() const { return leaves_; }
  /// The number of nodes.
  std::uint32_t size() const { return empty() ? 0 : 2 * leaves_ - 1; }
  const Node* data() const { return nodes_.get(); }
  /// The root is node 0.
  const Node& operator[](std::uint32_t node) const { return nodes_[node]; }
  /// The box of each item.
  std::vector<Bounds> items() const;
  /// The SAH cost: the mean number of inner nodes that a random line through the root's box meets.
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

  /// Calls `visit(item)` for each item whose box overlaps `box`.
  template <class Visit>
  void for_overlapping(const Bounds& box, Visit&& visit) const {
    search([&box](const Bounds& bounds) { return bounds.overlaps(box); }, visit);
  }

  /// The least `measure(item)`, or `limit` if that is less, by branch and bound. `bound(bounds)`
  /// must be a lower bound on the measure of every item in that box.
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
  /// Whether parents precede and contain their children, no leaf is too deep, and each item has
  /// one leaf.
  bool is_valid() const;
  std::shared_ptr<const Node[]> nodes_;
  std::uint32_t leaves_ = 0;
};

}  // namespace aktis

// A binary tree of boxes with one item a leaf, split by the surface-area heuristic. The host
// queries it at set-up, and collapses it into the tree that kernels walk.
#pragma once

#include <cstdint>
#include <vector>

#include "geometry/bvh/bounds.hpp"

namespace aktis {

class BinaryTree {
 public:
  struct Node {
    Bounds bounds;
    std::uint32_t children = 0;  ///< the first of two neighbours; 0 for a leaf
    std::uint32_t item = 0;

    bool is_leaf() const { return children == 0; }
  };

  BinaryTree() = default;
  /// Below `sah_depth` levels it splits at the median, which bounds its depth.
  explicit BinaryTree(const std::vector<Bounds>& items, int sah_depth = 40);

  bool empty() const { return nodes_.empty(); }
  /// The root is node 0.
  const Node& operator[](std::uint32_t node) const { return nodes_[node]; }
  std::vector<Bounds> items() const;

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

  /// Calls `visit(item, item)` once for each pair of different items whose boxes overlap.
  template <class Visit>
  void overlapping_pairs(Visit&& visit, std::uint32_t a = 0, std::uint32_t b = 0) const {
    if (empty()) return;
    const Node &first = nodes_[a], &second = nodes_[b];
    if (a == b) {
      if (first.is_leaf()) return;
      overlapping_pairs(visit, first.children, first.children);
      overlapping_pairs(visit, first.children + 1, first.children + 1);
      overlapping_pairs(visit, first.children, first.children + 1);
    } else if (first.bounds.overlaps(second.bounds)) {
      if (first.is_leaf() && second.is_leaf()) return visit(first.item, second.item);
      if (first.is_leaf() || (!second.is_leaf() && second.bounds.area() > first.bounds.area())) {
        std::swap(a, b);
      }
      overlapping_pairs(visit, nodes_[a].children, b);
      overlapping_pairs(visit, nodes_[a].children + 1, b);
    }
  }

 private:
  std::vector<Node> nodes_;
};

}  // namespace aktis

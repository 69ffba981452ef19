// The BVH that the parallel builder works on, and its conversion to a BinaryBvh. Its links may be
// changed freely, and its float boxes only guide the choice of structure.
#pragma once

#include "core/model/process.hpp"
#include "geometry/bvh/binary_bvh.hpp"
#include "geometry/bvh/executor.hpp"

namespace aktis {

struct FloatBounds {
  Vec3f lower, upper;

  /// Relative to a point among the items, so that a BVH far from the origin loses no digits.
  AKTIS_FUNCTION static FloatBounds of(const Bounds& bounds, const Vec3d& origin) {
    return {cast<float>(bounds.lower - origin), cast<float>(bounds.upper - origin)};
  }
  AKTIS_FUNCTION FloatBounds merged(const FloatBounds& other) const {
    return {lowest(lower, other.lower), highest(upper, other.upper)};
  }
  AKTIS_FUNCTION float area() const {
    const Vec3f s = upper - lower;
    return std::fma(s.x, s.y + s.z, s.y * s.z);
  }
};

struct alignas(32) EditableNode {
  FloatBounds box;
  std::uint32_t children[2];  ///< a leaf has `none` and its item

  AKTIS_FUNCTION bool is_leaf() const { return children[0] == none; }
  AKTIS_FUNCTION std::uint32_t child(std::uint32_t side) const { return children[side]; }
};

struct EditableBvh {
  ExecutorArray<EditableNode> nodes;
  std::uint32_t leaves = 0, root = 0;

  std::uint32_t size() const { return 2 * leaves - 1; }
};

struct FitInnerNode {
  BinaryBvh::Node* nodes;

  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    Bounds bounds = nodes[nodes[node].children].bounds;
    bounds.add(nodes[nodes[node].children + 1].bounds);
    nodes[node].bounds = bounds;
  }
};

/// Computes the boxes of the inner nodes from those of the leaves, and downloads the BVH.
template <class Executor>
BinaryBvh fit_inner_nodes(Executor& executor, ExecutorArray<BinaryBvh::Node> nodes,
                          std::uint32_t leaves) {
  bottom_up(executor, nodes.get(), 0, leaves, FitInnerNode{nodes.get()});
  return {executor.download(std::move(nodes), 2 * leaves - 1), leaves};
}

struct ReplaceLeafBounds {
  const BinaryBvh::Node* from;
  const Bounds* items;
  BinaryBvh::Node* to;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    to[i] = from[i];
    if (from[i].is_leaf()) to[i].bounds = items[from[i].item];
  }
};

template <class Executor>
BinaryBvh refit_bvh(Executor& executor, const BinaryBvh& bvh, const std::vector<Bounds>& items) {
  AKTIS_EXPECT(items.size() == bvh.leaves());
  auto nodes = executor.template make_array<BinaryBvh::Node>(bvh.size());
  executor.for_each(bvh.size(), ReplaceLeafBounds{executor.upload(bvh.data(), bvh.size()).get(),
                                                  executor.upload(items.data(), items.size()).get(),
                                                  nodes.get()});
  return fit_inner_nodes(executor, std::move(nodes), bvh.leaves());
}

/// Counts the leaves to the left and to the right of each inner node.
struct CountLeaves {
  struct Counts {
    std::uint32_t left, right;
  };

  const EditableNode* nodes;
  Counts* counts;

  AKTIS_FUNCTION std::uint32_t under(std::uint32_t node) const {
    return nodes[node].is_leaf() ? 1 : counts[node].left + counts[node].right;
  }
  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    counts[node] = {under(nodes[node].children[0]), under(nodes[node].children[1])};
  }
};

/// One thread for each leaf, counted from the left, descends to its place in the final BVH, which
/// is stored depth first. That has the editable BVH's structure, except that subtrees which would
/// end too deep are balanced. An inner node is written by its leftmost leaf.
struct PlaceLeaf {
  const EditableNode* editable;
  const CountLeaves::Counts* counts;
  const Bounds* items;
  BinaryBvh::Node* nodes;
  std::uint32_t root, leaves;

  AKTIS_FUNCTION void operator()(std::uint32_t rank) const {
    std::uint32_t source = root, source_rank = rank;
    std::uint32_t node = 0, children = 1, count = leaves;
    bool keeps_structure = true;
    for (std::uint32_t depth = 1; count > 1; ++depth) {
      keeps_structure =
          keeps_structure && BinaryBvh::fits(max(counts[source].left, counts[source].right), depth);
      const std::uint32_t left = keeps_structure ? counts[source].left : count / 2;
      if (keeps_structure) descend(source, source_rank);
      if (rank == 0) nodes[node] = {{}, children, 0};
      const bool goes_left = rank < left;
      node = goes_left ? children : children + 1;
      children += goes_left ? 2 : 2 * left;
      count = goes_left ? left : count - left;
      rank -= goes_left ? 0 : left;
    }
    while (!editable[source].is_leaf()) descend(source, source_rank);
    const std::uint32_t item = editable[source].children[1];
    nodes[node] = {items[item], 0, item};
  }

  AKTIS_FUNCTION void descend(std::uint32_t& source, std::uint32_t& rank) const {
    const std::uint32_t left = counts[source].left;
    source = editable[source].children[rank < left ? 0 : 1];
    rank -= rank < left ? 0 : left;
  }
};

/// Converts to a BinaryBvh with exact boxes. `items` is in the executor's memory.
template <class Executor>
BinaryBvh finalise(Executor& executor, EditableBvh editable, const Bounds* items) {
  auto counts = executor.template make_array<CountLeaves::Counts>(editable.size());
  bottom_up(executor, editable.nodes.get(), editable.root, editable.leaves,
            CountLeaves{editable.nodes.get(), counts.get()});
  auto nodes = executor.template make_array<BinaryBvh::Node>(editable.size());
  executor.for_each(editable.leaves, PlaceLeaf{editable.nodes.get(), counts.get(), items,
                                               nodes.get(), editable.root, editable.leaves});
  counts.reset();
  editable.nodes.reset();
  return fit_inner_nodes(executor, std::move(nodes), editable.leaves);
}

}  // namespace aktis

// A tree in the making: float boxes that only guide its shape, and links that may be changed.
#pragma once

#include "geometry/bvh/binary_bvh.hpp"
#include "geometry/bvh/executor.hpp"

namespace aktis {

struct DraftBox {
  Vec3f lower, upper;

  /// Relative to a point of the tree, so that a far tree loses no digits.
  AKTIS_FUNCTION static DraftBox of(const Bounds& bounds, const Vec3d& origin) {
    return {cast<float>(bounds.lower - origin), cast<float>(bounds.upper - origin)};
  }
  AKTIS_FUNCTION DraftBox with(const DraftBox& other) const {
    return {lowest(lower, other.lower), highest(upper, other.upper)};
  }
  AKTIS_FUNCTION float area() const {
    const Vec3f s = upper - lower;
    return std::fma(s.x, s.y + s.z, s.y * s.z);
  }
};

struct alignas(32) DraftNode {
  DraftBox box;
  std::uint32_t children[2];  ///< of a leaf: none, and its item

  AKTIS_FUNCTION bool is_leaf() const { return children[0] == none; }
};

template <class AnyNode>
struct NodeLinks {
  const AnyNode* nodes;

  AKTIS_FUNCTION bool is_leaf(std::uint32_t node) const { return nodes[node].is_leaf(); }
  AKTIS_FUNCTION std::uint32_t child(std::uint32_t node, std::uint32_t side) const {
    if constexpr (std::is_same_v<AnyNode, DraftNode>) {
      return nodes[node].children[side];
    } else {
      return nodes[node].children + side;
    }
  }
};

struct Draft {
  Array<DraftNode> nodes;
  std::uint32_t leaves = 0, root = 0;

  std::uint32_t size() const { return 2 * leaves - 1; }
  template <class Machine>
  Levels levels(Machine& machine) const {
    return list_levels(machine, NodeLinks<DraftNode>{nodes.get()}, root, leaves);
  }
};

struct FitInner {
  BinaryBvh::Node* nodes;

  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    Bounds bounds = nodes[nodes[node].children].bounds;
    bounds.add(nodes[nodes[node].children + 1].bounds);
    nodes[node].bounds = bounds;
  }
};

/// Gives the inner nodes their boxes, and the tree to the host.
template <class Machine>
BinaryBvh fit(Machine& machine, Array<BinaryBvh::Node> nodes, std::uint32_t leaves) {
  upwards(machine, list_levels(machine, NodeLinks<BinaryBvh::Node>{nodes.get()}, 0, leaves),
          FitInner{nodes.get()});
  return {machine.bring(std::move(nodes), 2 * leaves - 1), leaves};
}

struct MoveLeaves {
  const BinaryBvh::Node* from;
  const Bounds* items;
  BinaryBvh::Node* to;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    to[i] = from[i];
    if (from[i].is_leaf()) to[i].bounds = items[from[i].item];
  }
};

template <class Machine>
BinaryBvh refit_tree(Machine& machine, const BinaryBvh& tree, const std::vector<Bounds>& items) {
  auto nodes = machine.template make<BinaryBvh::Node>(tree.size());
  machine.each(tree.size(),
               MoveLeaves{machine.lend(tree.data(), tree.size()).get(),
                          machine.lend(items.data(), items.size()).get(), nodes.get()});
  return fit(machine, std::move(nodes), tree.leaves());
}

/// The leaves on the left and on the right of each inner node of a draft.
struct CountLeaves {
  struct Counts {
    std::uint32_t left, right;
  };

  const DraftNode* nodes;
  Counts* counts;

  AKTIS_FUNCTION std::uint32_t under(std::uint32_t node) const {
    return nodes[node].is_leaf() ? 1 : counts[node].left + counts[node].right;
  }
  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    counts[node] = {under(nodes[node].children[0]), under(nodes[node].children[1])};
  }
};

/// Each leaf, counted from the left, finds its own way down the finished tree, which is stored
/// depth first. It is the draft, but for subtrees that would end too deep: those are balanced.
struct PlaceLeaf {
  const DraftNode* draft;
  const CountLeaves::Counts* counts;
  const Bounds* items;
  BinaryBvh::Node* nodes;
  std::uint32_t root, leaves;

  AKTIS_FUNCTION void operator()(std::uint32_t rank) const {
    std::uint32_t source = root, source_rank = rank;
    std::uint32_t node = 0, children = 1, count = leaves;
    bool follows = true;
    for (std::uint32_t depth = 1; count > 1; ++depth) {
      follows = follows && BinaryBvh::fits(max(counts[source].left, counts[source].right), depth);
      const std::uint32_t left = follows ? counts[source].left : count / 2;
      if (follows) descend(source, source_rank);
      if (rank == 0) nodes[node] = {{}, children, 0};
      const bool goes_left = rank < left;
      node = goes_left ? children : children + 1;
      children += goes_left ? 2 : 2 * left;
      count = goes_left ? left : count - left;
      rank -= goes_left ? 0 : left;
    }
    while (!draft[source].is_leaf()) descend(source, source_rank);
    const std::uint32_t item = draft[source].children[1];
    nodes[node] = {items[item], 0, item};
  }

  AKTIS_FUNCTION void descend(std::uint32_t& source, std::uint32_t& rank) const {
    const std::uint32_t left = counts[source].left;
    source = draft[source].children[rank < left ? 0 : 1];
    rank -= rank < left ? 0 : left;
  }
};

/// `items` is in the machine's memory.
template <class Machine>
BinaryBvh finish(Machine& machine, Draft draft, const Bounds* items) {
  auto counts = machine.template make<CountLeaves::Counts>(draft.size());
  upwards(machine, draft.levels(machine), CountLeaves{draft.nodes.get(), counts.get()});
  auto nodes = machine.template make<BinaryBvh::Node>(draft.size());
  machine.each(draft.leaves, PlaceLeaf{draft.nodes.get(), counts.get(), items, nodes.get(),
                                       draft.root, draft.leaves});
  counts.reset();
  draft.nodes.reset();
  return fit(machine, std::move(nodes), draft.leaves);
}

}  // namespace aktis

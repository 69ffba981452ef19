// Collapses a binary tree into the nodes that kernels walk. Dynamic programming chooses the binary
// nodes to keep so that their summed area is least (Ylitie, Karras and Laine, 2017, section 3).
#pragma once

#include <numeric>

#include "geometry/bvh/bvh_builder.hpp"
#include "geometry/bvh/editable_bvh.hpp"
#include "geometry/bvh/quantise.hpp"

namespace aktis {

// A node of two children puts one link aside, so any binary tree can be walked as it is.
static_assert(BinaryBvh::max_height <= BvhNode::max_stack_size);

/// How best to spread a subtree over some slots of a wide node.
struct alignas(16) SlotPlan {
  float cost[BvhNode::width - 1];               ///< with 1, 2 or 3 slots
  std::uint8_t left_slots[BvhNode::width - 1];  ///< of 2, 3 or 4; 0 to stay one node
  std::uint8_t height;
};

struct Children {
  std::uint32_t nodes[BvhNode::width];
  std::uint32_t count;
};

struct SlotPlans {
  const BinaryBvh::Node* tree;
  SlotPlan* plans;  ///< only of inner nodes

  AKTIS_FUNCTION SlotPlan of(std::uint32_t node) const {
    return tree[node].is_leaf() ? SlotPlan{} : plans[node];
  }

  /// As a pass: plans an inner node.
  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    const SlotPlan left = of(tree[node].children), right = of(tree[node].children + 1);
    SlotPlan plan{};
    float opened[BvhNode::width + 1] = {};
    for (unsigned slots = 2; slots <= BvhNode::width; ++slots) {
      for (unsigned k = 1; k < slots; ++k) {
        const float cost = left.cost[k - 1] + right.cost[slots - k - 1];
        if (k > 1 && cost >= opened[slots]) continue;
        opened[slots] = cost;
        plan.left_slots[slots - 2] = static_cast<std::uint8_t>(k);
      }
    }
    plan.cost[0] = opened[BvhNode::width] + static_cast<float>(tree[node].bounds.area());
    for (unsigned slots = 2; slots < BvhNode::width; ++slots) {
      plan.cost[slots - 1] = min(plan.cost[0], opened[slots]);
      if (plan.cost[0] < opened[slots]) plan.left_slots[slots - 2] = 0;
    }
    plan.height = static_cast<std::uint8_t>(max(left.height, right.height) + 1);
    plans[node] = plan;
  }

  /// The most children that leave a walk from `node` with at most `room` links put aside.
  AKTIS_FUNCTION Children children(std::uint32_t node, std::uint32_t room) const {
    for (unsigned slots = BvhNode::width; slots > 2; --slots) {
      const Children planned = spread(node, slots);
      std::uint32_t height = 0;
      for (unsigned i = 0; i < planned.count; ++i) {
        height = max<std::uint32_t>(height, of(planned.nodes[i]).height);
      }
      if (planned.count > 1 && height + planned.count - 1 <= room) return planned;
    }
    return {{tree[node].children, tree[node].children + 1}, 2};
  }

  AKTIS_FUNCTION Children spread(std::uint32_t top, unsigned all_slots) const {
    struct Share {
      std::uint32_t node, slots;
    };
    Children result{};
    Share stack[BvhNode::width] = {{top, all_slots}};
    for (int size = 1; size > 0;) {
      const Share share = stack[--size];
      const std::uint32_t left = share.slots > 1 ? of(share.node).left_slots[share.slots - 2] : 0;
      if (left == 0) {
        result.nodes[result.count++] = share.node;
      } else {
        stack[size++] = {tree[share.node].children + 1, share.slots - left};
        stack[size++] = {tree[share.node].children, left};
      }
    }
    return result;
  }
};

/// A binary node that becomes a wide one. They are listed level by level.
struct KeptNode {
  std::uint32_t node, room;
  std::uint32_t first_inner;  ///< the place in the list of its first child that is not a leaf
};

struct KeepRoot {
  KeptNode* kept;

  AKTIS_FUNCTION void operator()(std::uint32_t /*i*/) const {
    kept[0] = {0, BvhNode::max_stack_size, 0};
  }
};

struct KeepChildren {
  SlotPlans plans;
  KeptNode* kept;
  std::uint32_t start, end;  ///< of the level

  AKTIS_FUNCTION std::uint32_t size(std::uint32_t i) const {
    const Children children = plans.children(kept[start + i].node, kept[start + i].room);
    std::uint32_t inner = 0;
    for (unsigned k = 0; k < children.count; ++k)
      inner += plans.tree[children.nodes[k]].is_leaf() ? 0 : 1;
    return inner;
  }
  AKTIS_FUNCTION void put(std::uint32_t i, std::uint32_t offset) const {
    KeptNode& own = kept[start + i];
    const Children children = plans.children(own.node, own.room);
    own.first_inner = end + offset;
    for (unsigned k = 0; k < children.count; ++k) {
      if (plans.tree[children.nodes[k]].is_leaf()) continue;
      kept[end + offset++] = {children.nodes[k], own.room - (children.count - 1), 0};
    }
  }
};

struct WriteNode {
  SlotPlans plans;
  const KeptNode* kept;
  const BvhLink* leaves;
  WideBvhFrame frame;
  std::uint32_t first;  ///< the root's index in the scene
  BvhNode* nodes;
  float* costs;  ///< of each node's children

  AKTIS_FUNCTION Bounds box(std::uint32_t node) const {
    return plans.tree[node].bounds.shifted(-frame.origin).padded(frame.margin);
  }

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const Children children = plans.children(kept[i].node, kept[i].room);
    BvhNodeBuilder contents{};
    double area = 0;
    for (std::uint32_t k = 0, inner = first + kept[i].first_inner; k < children.count; ++k) {
      const BinaryBvh::Node& child = plans.tree[children.nodes[k]];
      contents.add(child.is_leaf() ? leaves[child.item] : BvhLink::to(frame.nodes, inner++),
                   box(children.nodes[k]));
      area += contents.boxes[k].area();
    }
    nodes[i] = contents.node();
    costs[i] = static_cast<float>(area / box(0).area());
  }
};

template <class Machine>
WideBvh collapse_tree(Machine& machine, const BinaryBvh& tree, const WideBvhFrame& frame,
                      const std::vector<BvhLink>& leaves, std::vector<BvhNode>& nodes) {
  if (tree.empty()) return {};
  if (tree.leaves() == 1) return {leaves[0], 0, 1, 0, 1};
  const auto binary = machine.lend(tree.data(), tree.size());
  const auto slot_plans = machine.template make<SlotPlan>(tree.size());
  const SlotPlans plans{binary.get(), slot_plans.get()};
  upwards(machine, list_levels(machine, NodeLinks<BinaryBvh::Node>{binary.get()}, 0, tree.leaves()),
          plans);

  const auto first = static_cast<std::uint32_t>(nodes.size());
  WideBvh result{BvhLink::to(frame.nodes, first), 0, tree.leaves()};
  const auto kept = machine.template make<KeptNode>(tree.leaves());
  machine.each(1, KeepRoot{kept.get()});
  for (std::uint32_t size = 1; size > 0; ++result.depth) {
    result.nodes += size;
    size = machine.pack(size, KeepChildren{plans, kept.get(), result.nodes - size, result.nodes});
  }

  const auto wide = machine.template make<BvhNode>(result.nodes);
  const auto costs = machine.template make<float>(result.nodes);
  machine.each(result.nodes,
               WriteNode{plans, kept.get(), machine.lend(leaves.data(), leaves.size()).get(), frame,
                         first, wide.get(), costs.get()});
  nodes.resize(first + result.nodes);
  machine.fetch(wide.get(), result.nodes, &nodes[first]);
  const auto on_host = machine.bring(costs, result.nodes);
  result.cost = std::accumulate(on_host.get(), on_host.get() + result.nodes, 1.0);
  return result;
}

}  // namespace aktis

// Collapses a binary BVH into the wide nodes that kernels traverse. Dynamic programming keeps the
// binary nodes whose summed area is least (Ylitie, Karras and Laine, 2017, section 3).
#pragma once

#include <numeric>

#include "geometry/bvh/bvh_builder.hpp"
#include "geometry/bvh/editable_bvh.hpp"
#include "geometry/bvh/quantise.hpp"

namespace aktis {

// A node of two children pushes one link, so the stack always suffices for the binary BVH itself.
static_assert(BinaryBvh::max_height <= BvhNode::max_stack_size);

/// How best to spread a subtree over some slots of a wide node.
struct alignas(16) SlotPlan {
  float cost[BvhNode::width - 1];               ///< the least summed area with 1, 2 or 3 slots
  std::uint8_t left_slots[BvhNode::width - 1];  ///< the left child's, of 2, 3 or 4; 0 if unsplit
  std::uint8_t height;
};

struct WideChildren {
  std::uint32_t nodes[BvhNode::width];
  std::uint32_t count;
};

struct SlotPlans {
  const BinaryBvh::Node* bvh;
  SlotPlan* plans;  ///< by node; unset for leaves

  AKTIS_FUNCTION SlotPlan of(std::uint32_t node) const {
    return bvh[node].is_leaf() ? SlotPlan{} : plans[node];
  }

  /// As a pass: plans an inner node.
  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    const SlotPlan left = of(bvh[node].children), right = of(bvh[node].children + 1);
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
    plan.cost[0] = opened[BvhNode::width] + static_cast<float>(bvh[node].bounds.area());
    for (unsigned slots = 2; slots < BvhNode::width; ++slots) {
      plan.cost[slots - 1] = min(plan.cost[0], opened[slots]);
      if (plan.cost[0] < opened[slots]) plan.left_slots[slots - 2] = 0;
    }
    plan.height = static_cast<std::uint8_t>(max(left.height, right.height) + 1);
    plans[node] = plan;
  }

  /// The widest choice of children with which a traversal from `node` needs at most `stack_room`
  /// entries of its stack.
  AKTIS_FUNCTION WideChildren children(std::uint32_t node, std::uint32_t stack_room) const {
    AKTIS_EXPECT(of(node).height <= stack_room);
    for (unsigned slots = BvhNode::width; slots > 2; --slots) {
      const WideChildren planned = spread(node, slots);
      std::uint32_t height = 0;
      for (unsigned i = 0; i < planned.count; ++i) {
        height = max<std::uint32_t>(height, of(planned.nodes[i]).height);
      }
      if (planned.count > 1 && height + planned.count - 1 <= stack_room) return planned;
    }
    return {{bvh[node].children, bvh[node].children + 1}, 2};
  }

  AKTIS_FUNCTION WideChildren spread(std::uint32_t top, unsigned all_slots) const {
    struct Allotment {
      std::uint32_t node, slots;
    };
    WideChildren result{};
    Allotment stack[BvhNode::width] = {{top, all_slots}};
    for (int size = 1; size > 0;) {
      const Allotment allotment = stack[--size];
      const std::uint32_t left =
          allotment.slots > 1 ? of(allotment.node).left_slots[allotment.slots - 2] : 0;
      if (left == 0) {
        result.nodes[result.count++] = allotment.node;
      } else {
        stack[size++] = {bvh[allotment.node].children + 1, allotment.slots - left};
        stack[size++] = {bvh[allotment.node].children, left};
      }
    }
    return result;
  }
};

/// A binary node that becomes a wide one. They are listed level by level.
struct KeptNode {
  std::uint32_t node, stack_room;
  std::uint32_t first_inner;  ///< the place in the list of its first child that is not a leaf
};

/// A scan that appends the next level to the list of kept nodes.
struct KeepChildren {
  SlotPlans plans;
  KeptNode* kept;
  std::uint32_t start, end;  ///< of the level

  AKTIS_FUNCTION std::uint32_t size(std::uint32_t i) const {
    const WideChildren children = plans.children(kept[start + i].node, kept[start + i].stack_room);
    std::uint32_t inner = 0;
    for (unsigned k = 0; k < children.count; ++k)
      inner += plans.bvh[children.nodes[k]].is_leaf() ? 0 : 1;
    return inner;
  }
  AKTIS_FUNCTION void write(std::uint32_t i, std::uint32_t offset) const {
    KeptNode& own = kept[start + i];
    const WideChildren children = plans.children(own.node, own.stack_room);
    own.first_inner = end + offset;
    for (unsigned k = 0; k < children.count; ++k) {
      if (plans.bvh[children.nodes[k]].is_leaf()) continue;
      kept[end + offset++] = {children.nodes[k], own.stack_room - (children.count - 1), 0};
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
  float* costs;  ///< by wide node: its children's area, relative to the root's

  AKTIS_FUNCTION Bounds box(std::uint32_t node) const {
    return plans.bvh[node].bounds.shifted(-frame.origin).padded(frame.margin);
  }

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const WideChildren children = plans.children(kept[i].node, kept[i].stack_room);
    BvhNodeBuilder contents{};
    double area = 0;
    for (std::uint32_t k = 0, inner = first + kept[i].first_inner; k < children.count; ++k) {
      const BinaryBvh::Node& child = plans.bvh[children.nodes[k]];
      contents.add(child.is_leaf() ? leaves[child.item] : BvhLink::to(frame.nodes, inner++),
                   box(children.nodes[k]));
      area += contents.boxes[k].area();
    }
    nodes[i] = contents.node();
    costs[i] = static_cast<float>(area / box(0).area());
  }
};

template <class Executor>
WideBvh collapse_bvh(Executor& executor, const BinaryBvh& bvh, const WideBvhFrame& frame,
                     const std::vector<BvhLink>& leaves, std::vector<BvhNode>& nodes) {
  AKTIS_EXPECT(leaves.size() == bvh.leaves() && frame.margin > 0);
  if (bvh.empty()) return {};
  if (bvh.leaves() == 1) return {leaves[0], 0, 1, 0, 1};
  const auto binary = executor.upload(bvh.data(), bvh.size());
  const auto slot_plans = executor.template make_array<SlotPlan>(bvh.size());
  const SlotPlans plans{binary.get(), slot_plans.get()};
  bottom_up(executor, binary.get(), 0, bvh.leaves(), plans);

  const auto first = static_cast<std::uint32_t>(nodes.size());
  WideBvh result{BvhLink::to(frame.nodes, first), 0, bvh.leaves()};
  const auto kept = executor.template make_array<KeptNode>(bvh.leaves());
  executor.for_each(1, StoreValue<KeptNode>{kept.get(), {0, BvhNode::max_stack_size, 0}});
  for (std::uint32_t size = 1; size > 0; ++result.depth) {
    result.nodes += size;
    size = executor.scan(size, KeepChildren{plans, kept.get(), result.nodes - size, result.nodes});
  }

  const auto wide = executor.template make_array<BvhNode>(result.nodes);
  const auto costs = executor.template make_array<float>(result.nodes);
  executor.for_each(result.nodes, WriteNode{plans, kept.get(),
                                            executor.upload(leaves.data(), leaves.size()).get(),
                                            frame, first, wide.get(), costs.get()});
  nodes.resize(first + result.nodes);
  executor.copy_to_host(wide.get(), result.nodes, &nodes[first]);
  const auto on_host = executor.download(costs, result.nodes);
  result.cost = std::accumulate(on_host.get(), on_host.get() + result.nodes, 1.0);
  return result;
}

}  // namespace aktis

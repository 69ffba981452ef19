// Lowers a BVH's surface-area cost by moving subtrees to where they add the least area. Meister
// and Bittner, "Parallel reinsertion for bounding volume hierarchy optimization", 2018.
#pragma once

#include "geometry/bvh/editable_bvh.hpp"

namespace aktis {

/// The move of a subtree: its sibling replaces its parent, which is inserted above `target`.
struct Reinsertion {
  float gain = 0;  ///< the area saved; 0 to stay
  std::uint32_t target = none;
  std::uint32_t ancestor = none;  ///< the lowest common ancestor of the old and the new place
  bool won = false;               ///< it has won the claims on all the links that it changes
};

/// The nodes of an EditableBvh, with links from each to its parent.
struct ParentLinks {
  EditableNode* nodes;
  std::uint32_t* slots;  ///< twice a node's parent, plus its side there; unset for the root
  std::uint32_t root;

  AKTIS_FUNCTION std::uint32_t& node_in(std::uint32_t slot) const {
    return nodes[slot / 2].children[slot % 2];
  }
  AKTIS_FUNCTION std::uint32_t parent(std::uint32_t node) const { return slots[node] / 2; }
  AKTIS_FUNCTION std::uint32_t sibling(std::uint32_t node) const {
    return node_in(slots[node] ^ 1U);
  }

  /// As a pass: brings an inner node's box and its children's slots up to date.
  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    const std::uint32_t left = nodes[node].children[0], right = nodes[node].children[1];
    nodes[node].box = nodes[left].box.merged(nodes[right].box);
    slots[left] = 2 * node;
    slots[right] = 2 * node + 1;
  }
};

struct FindBetterPlace {
  static constexpr int max_stack_size = 32, max_visits = 256;

  ParentLinks bvh;
  Reinsertion* moves;
  std::uint64_t* claims;

  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    claims[node] = 0;
    moves[node] = node == bvh.root || bvh.parent(node) == bvh.root ? Reinsertion{} : climb(node);
  }

  /// `saved` is the area by which the BVH below `ancestor` shrinks without the node.
  AKTIS_FUNCTION Reinsertion climb(std::uint32_t node) const {
    const FloatBounds box = bvh.nodes[node].box;
    const std::uint32_t parent = bvh.parent(node);
    float saved = bvh.nodes[parent].box.area();
    FloatBounds rest = bvh.nodes[bvh.sibling(node)].box;
    Reinsertion best;
    int visits = 0;
    for (std::uint32_t from = node; from != bvh.root; from = bvh.parent(from)) {
      const std::uint32_t ancestor = bvh.parent(from), other = bvh.sibling(from);
      descend(box, {other, saved}, ancestor, best, visits);
      if (ancestor == parent) continue;
      rest = rest.merged(bvh.nodes[other].box);
      const float above_fork = saved - rest.area();
      if (above_fork > best.gain && ancestor != bvh.root) best = {above_fork, ancestor, ancestor};
      saved += bvh.nodes[ancestor].box.area() - rest.area();
    }
    return best;
  }

  struct Candidate {
    std::uint32_t node;
    float saved;  ///< the area saved by the removal, less the growth of the nodes above this one
  };

  AKTIS_FUNCTION void descend(const FloatBounds& box, const Candidate& top, std::uint32_t ancestor,
                              Reinsertion& best, int& visits) const {
    const float least = box.area();
    Candidate stack[max_stack_size];
    stack[0] = top;
    for (int size = 1; size > 0 && visits < max_visits; ++visits) {
      const Candidate candidate = stack[--size];
      const EditableNode there = bvh.nodes[candidate.node];
      const float gain = candidate.saved - there.box.merged(box).area();
      if (gain > best.gain) best = {gain, candidate.node, ancestor};
      const float below = gain + there.box.area();
      if (there.is_leaf() || below - least <= best.gain || size + 2 > max_stack_size) continue;
      stack[size++] = {there.children[0], below};
      stack[size++] = {there.children[1], below};
    }
  }
};

/// A move changes the links to four nodes. Of the moves that claim a link, the one that gains most
/// wins it.
template <class Executor>
struct ClaimLinks {
  ParentLinks bvh;
  Reinsertion* moves;
  std::uint64_t* claims;
  bool check_claims;  ///< false in the first pass, which makes the claims, and true in the second

  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    if (moves[node].target == none) return;
    const std::uint64_t claim =
        std::uint64_t{bit_cast<std::uint32_t>(moves[node].gain)} << 32U | node;
    const std::uint32_t needed[] = {node, bvh.parent(node), bvh.sibling(node), moves[node].target};
    bool won = check_claims;
    for (const std::uint32_t link : needed) {
      if (!check_claims) Executor::atomic_max(claims[link], claim);
      won = won && claims[link] == claim;
    }
    moves[node].won = won;
  }
};

struct MoveSubtree {
  ParentLinks bvh;
  const Reinsertion* moves;

  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    const Reinsertion move = moves[node];
    if (!move.won) return;
    // Two subtrees that moved into each other would form a cycle, cut off from the root.
    for (std::uint32_t above = move.target; above != move.ancestor; above = bvh.parent(above)) {
      if (moves[above].won) return;
    }
    const std::uint32_t parent = bvh.parent(node);
    bvh.node_in(bvh.slots[parent]) = bvh.sibling(node);
    bvh.node_in(bvh.slots[move.target]) = parent;
    bvh.node_in(bvh.slots[node] ^ 1U) = move.target;
  }
};

/// The boxes of inner nodes are out of date afterwards.
template <class Executor>
void reinsert(Executor& executor, EditableBvh& editable, int rounds) {
  const std::uint32_t size = editable.size();
  const auto slots = executor.template make_array<std::uint32_t>(size);
  const auto moves = executor.template make_array<Reinsertion>(size);
  const auto claims = executor.template make_array<std::uint64_t>(size);
  const ParentLinks bvh{editable.nodes.get(), slots.get(), editable.root};
  for (int round = 0; round < rounds; ++round) {
    bottom_up(executor, editable.nodes.get(), editable.root, editable.leaves, bvh);
    executor.for_each(size, FindBetterPlace{bvh, moves.get(), claims.get()});
    executor.for_each(size, ClaimLinks<Executor>{bvh, moves.get(), claims.get(), false});
    executor.for_each(size, ClaimLinks<Executor>{bvh, moves.get(), claims.get(), true});
    executor.for_each(size, MoveSubtree{bvh, moves.get()});
  }
}

}  // namespace aktis

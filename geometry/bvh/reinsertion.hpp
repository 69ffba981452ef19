// Lowers a tree's surface-area cost by moving subtrees to where they add the least area. Meister
// and Bittner, "Parallel reinsertion for bounding volume hierarchy optimization", 2018.
#pragma once

#include "geometry/bvh/editable_bvh.hpp"

namespace aktis {

/// A subtree and its parent leave their place to the sibling, and go in above `target`.
struct Reinsertion {
  float gain = 0;  ///< in area; 0 to stay
  std::uint32_t target = none;
  std::uint32_t fork = none;  ///< the lowest node that holds both places
  bool won = false;           ///< it has all the links that it changes
};

/// The links of a draft, both ways.
struct Linkage {
  DraftNode* nodes;
  std::uint32_t* slots;  ///< twice a node's parent, plus its side there; not of the root
  std::uint32_t root;

  AKTIS_FUNCTION std::uint32_t& held(std::uint32_t slot) const {
    return nodes[slot / 2].children[slot % 2];
  }
  AKTIS_FUNCTION std::uint32_t parent(std::uint32_t node) const { return slots[node] / 2; }
  AKTIS_FUNCTION std::uint32_t sibling(std::uint32_t node) const { return held(slots[node] ^ 1U); }

  /// As a pass: brings an inner node's box and its children's slots up to date.
  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    const std::uint32_t left = nodes[node].children[0], right = nodes[node].children[1];
    nodes[node].box = nodes[left].box.with(nodes[right].box);
    slots[left] = 2 * node;
    slots[right] = 2 * node + 1;
  }
};

struct FindBetterPlace {
  static constexpr int most_pending = 32, most_visits = 256;

  Linkage tree;
  Reinsertion* moves;
  std::uint64_t* claims;

  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    claims[node] = 0;
    moves[node] = node == tree.root || tree.parent(node) == tree.root ? Reinsertion{} : climb(node);
  }

  /// `saved` is the area by which the tree below `fork` shrinks without the node.
  AKTIS_FUNCTION Reinsertion climb(std::uint32_t node) const {
    const DraftBox box = tree.nodes[node].box;
    const std::uint32_t parent = tree.parent(node);
    float saved = tree.nodes[parent].box.area();
    DraftBox rest = tree.nodes[tree.sibling(node)].box;
    Reinsertion best;
    int visits = 0;
    for (std::uint32_t from = node; from != tree.root; from = tree.parent(from)) {
      const std::uint32_t fork = tree.parent(from), other = tree.sibling(from);
      descend(box, {other, saved}, fork, best, visits);
      if (fork == parent) continue;
      rest = rest.with(tree.nodes[other].box);
      const float above_fork = saved - rest.area();
      if (above_fork > best.gain && fork != tree.root) best = {above_fork, fork, fork};
      saved += tree.nodes[fork].box.area() - rest.area();
    }
    return best;
  }

  struct Pending {
    std::uint32_t node;
    float saved;  ///< less what the nodes above it grow
  };

  AKTIS_FUNCTION void descend(const DraftBox& box, const Pending& top, std::uint32_t fork,
                              Reinsertion& best, int& visits) const {
    const float least = box.area();
    Pending stack[most_pending];
    stack[0] = top;
    for (int size = 1; size > 0 && visits < most_visits; ++visits) {
      const Pending place = stack[--size];
      const DraftNode there = tree.nodes[place.node];
      const float gain = place.saved - there.box.with(box).area();
      if (gain > best.gain) best = {gain, place.node, fork};
      const float below = gain + there.box.area();
      if (there.is_leaf() || below - least <= best.gain || size + 2 > most_pending) continue;
      stack[size++] = {there.children[0], below};
      stack[size++] = {there.children[1], below};
    }
  }
};

/// A move changes the links to four nodes. Each link goes to the move that gains most.
template <class Machine>
struct ClaimLinks {
  Linkage tree;
  Reinsertion* moves;
  std::uint64_t* claims;
  bool settle;  ///< the second of two passes

  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    if (moves[node].target == none) return;
    const std::uint64_t claim =
        std::uint64_t{bit_cast<std::uint32_t>(moves[node].gain)} << 32U | node;
    const std::uint32_t needed[] = {node, tree.parent(node), tree.sibling(node),
                                    moves[node].target};
    bool won = settle;
    for (const std::uint32_t link : needed) {
      if (!settle) Machine::raise(claims[link], claim);
      won = won && claims[link] == claim;
    }
    moves[node].won = won;
  }
};

struct MoveSubtree {
  Linkage tree;
  const Reinsertion* moves;

  AKTIS_FUNCTION void operator()(std::uint32_t node) const {
    const Reinsertion move = moves[node];
    if (!move.won) return;
    // Two subtrees that moved into each other would leave the tree.
    for (std::uint32_t above = move.target; above != move.fork; above = tree.parent(above)) {
      if (moves[above].won) return;
    }
    const std::uint32_t parent = tree.parent(node);
    tree.held(tree.slots[parent]) = tree.sibling(node);
    tree.held(tree.slots[move.target]) = parent;
    tree.held(tree.slots[node] ^ 1U) = move.target;
  }
};

/// The boxes of inner nodes are out of date afterwards.
template <class Machine>
void reinsert(Machine& machine, Draft& draft, int rounds) {
  const std::uint32_t size = draft.size();
  const auto slots = machine.template make<std::uint32_t>(size);
  const auto moves = machine.template make<Reinsertion>(size);
  const auto claims = machine.template make<std::uint64_t>(size);
  const Linkage tree{draft.nodes.get(), slots.get(), draft.root};
  for (int round = 0; round < rounds; ++round) {
    upwards(machine, draft.levels(machine), tree);
    machine.each(size, FindBetterPlace{tree, moves.get(), claims.get()});
    machine.each(size, ClaimLinks<Machine>{tree, moves.get(), claims.get(), false});
    machine.each(size, ClaimLinks<Machine>{tree, moves.get(), claims.get(), true});
    machine.each(size, MoveSubtree{tree, moves.get()});
  }
}

}  // namespace aktis

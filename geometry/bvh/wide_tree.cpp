#include "geometry/bvh/wide_tree.hpp"

#include <array>
#include <stdexcept>

namespace aktis {
namespace {

struct Children {
  std::array<std::uint32_t, Node::width> nodes{};
  unsigned count = 0;
};

/// Chooses which binary nodes to keep so that their summed area is least, by dynamic programming
/// (Ylitie et al., section 3).
class Collapse {
 public:
  explicit Collapse(const BinaryTree& tree) : tree_(tree) { plan(0); }

  Children children(std::uint32_t node) const {
    Children result;
    open(node, Node::width, result);
    return result;
  }

  /// The most links that a walk from `node` can have put aside.
  int pending(std::uint32_t node) const {
    if (tree_[node].is_leaf()) return 0;
    const Children below = children(node);
    int most = 0;
    for (unsigned i = 0; i < below.count; ++i) most = std::max(most, pending(below.nodes[i]));
    return most + static_cast<int>(below.count) - 1;
  }

 private:
  /// Indexed by the number of slots that a subtree may fill.
  using Costs = std::array<double, Node::width + 1>;
  using LeftSlots = std::array<std::uint8_t, Node::width + 1>;  ///< 0: stay one node

  Costs plan(std::uint32_t node) {
    if (left_slots_.size() <= node) left_slots_.resize(node + 1);
    Costs cost{};
    if (tree_[node].is_leaf()) return cost;
    const Costs left = plan(tree_[node].children);
    const Costs right = plan(tree_[node].children + 1);
    for (unsigned slots = 2; slots <= Node::width; ++slots) {
      cost[slots] = Bounds::huge;
      for (unsigned k = 1; k < slots; ++k) {
        if (left[k] + right[slots - k] < cost[slots]) {
          cost[slots] = left[k] + right[slots - k];
          left_slots_[node][slots] = static_cast<std::uint8_t>(k);
        }
      }
    }
    cost[1] = cost[Node::width] + tree_[node].bounds.area();
    for (unsigned slots = 2; slots < Node::width; ++slots) {
      if (cost[1] < cost[slots]) {
        cost[slots] = cost[1];
        left_slots_[node][slots] = 0;
      }
    }
    return cost;
  }

  void open(std::uint32_t node, unsigned slots, Children& result) const {
    const unsigned left = left_slots_[node][slots];
    if (left == 0) {
      result.nodes[result.count++] = node;
    } else {
      open(tree_[node].children, left, result);
      open(tree_[node].children + 1, slots - left, result);
    }
  }

  const BinaryTree& tree_;
  std::vector<LeftSlots> left_slots_;
};

struct QuantisedAxis {
  float origin, scale;
  std::uint32_t lower, upper;
};

/// Rounds outwards. A slot with no child has its planes the wrong way round, so no ray enters it.
QuantisedAxis quantise(const Bounds& all, const std::array<Bounds, Node::width>& boxes,
                       unsigned count, int axis) {
  constexpr double bias = 32768;
  constexpr double slack = 0.02;  // of a step: what the bias costs in rounding
  const double reach = std::max(std::abs(all.lower[axis]), std::abs(all.upper[axis]));
  const auto scale = static_cast<float>(std::max(all.size()[axis] / 253, reach * 0x1p-21));
  const auto origin = static_cast<float>(all.lower[axis] - (bias + 1) * scale);
  QuantisedAxis result{origin, scale, 0, 0};
  for (unsigned i = 0; i < Node::width; ++i) {
    double lower = 255, upper = 0;
    if (i < count) {
      lower = std::floor((boxes[i].lower[axis] - origin) / scale - bias - slack);
      upper = std::ceil((boxes[i].upper[axis] - origin) / scale - bias + slack);
    }
    result.lower |= static_cast<std::uint32_t>(lower) << 8 * i;
    result.upper |= static_cast<std::uint32_t>(upper) << 8 * i;
  }
  return result;
}

struct Writer {
  const BinaryTree& tree;
  const Collapse& collapse;
  const WideTreeFrame& frame;
  const std::function<Link(std::uint32_t)>& leaf;
  std::vector<Node>& nodes;
  WideTree result{};

  Bounds box(std::uint32_t node) const {
    return tree[node].bounds.shifted(-frame.origin).padded(frame.margin);
  }

  /// Makes room for a node, without its contents, so that siblings lie side by side.
  Link link(std::uint32_t node) {
    result.cost += box(node).area() / box(0).area();
    if (tree[node].is_leaf()) {
      ++result.leaves;
      return leaf(tree[node].item);
    }
    ++result.nodes;
    nodes.emplace_back();
    return Link::to(frame.nodes, static_cast<std::uint32_t>(nodes.size() - 1));
  }

  void fill(std::uint32_t node, Link place, std::uint32_t depth) {
    if (tree[node].is_leaf()) return;
    result.depth = std::max(result.depth, depth);
    const Children children = collapse.children(node);
    std::array<Bounds, Node::width> boxes;
    for (unsigned i = 0; i < children.count; ++i) boxes[i] = box(children.nodes[i]);
    const QuantisedAxis x = quantise(box(node), boxes, children.count, 0);
    const QuantisedAxis y = quantise(box(node), boxes, children.count, 1);
    const QuantisedAxis z = quantise(box(node), boxes, children.count, 2);
    Node wide{{x.origin, y.origin, z.origin},
              {x.scale, y.scale, z.scale},
              {x.lower, y.lower, z.lower},
              {x.upper, y.upper, z.upper},
              {}};
    for (unsigned i = 0; i < Node::width; ++i) {
      // Should rounding let a ray into an empty slot, it meets the first child once more.
      wide.children[i] = i < children.count ? link(children.nodes[i]) : wide.children[0];
    }
    nodes[place.index()] = wide;
    for (unsigned i = 0; i < children.count; ++i) {
      fill(children.nodes[i], wide.children[i], depth + 1);
    }
  }
};

WideTree append(const BinaryTree& tree, const WideTreeFrame& frame,
                const std::function<Link(std::uint32_t)>& leaf, std::vector<Node>& nodes,
                int next_sah_depth) {
  const Collapse collapse(tree);
  if (collapse.pending(0) > Node::max_pending) {
    if (next_sah_depth < 0) throw std::length_error("a tree is too deep to be walked");
    return append(BinaryTree(tree.items(), next_sah_depth), frame, leaf, nodes, next_sah_depth - 8);
  }
  Writer writer{tree, collapse, frame, leaf, nodes};
  writer.result.root = writer.link(0);
  writer.fill(0, writer.result.root, 1);
  return writer.result;
}

}  // namespace

WideTree append_wide_tree(const BinaryTree& tree, const WideTreeFrame& frame,
                          const std::function<Link(std::uint32_t)>& leaf,
                          std::vector<Node>& nodes) {
  return tree.empty() ? WideTree{} : append(tree, frame, leaf, nodes, 16);
}

}  // namespace aktis

// The traversal of a volume's BVHs by one ray, nearest box first. It goes one move at a time, so
// that the transport kernel can pause it. It is all in float and only culls: the boxes are padded
// for its rounding.
#pragma once

#include "core/base/assert.hpp"
#include "geometry/navigation/geometry_view.hpp"

namespace aktis {

/// The links that a traversal has still to visit. They carry no distance, because on a GPU the
/// memory traffic for that costs more than the visits that it saves. The stack is separate so that
/// the Traversal can stay in registers.
struct TraversalStack {
  /// Room for both levels, an entry grid's node, the boundary and the bottom, and one for
  /// `push_if`.
  static constexpr int capacity = 2 * BvhNode::max_stack_size + BvhNode::width + 2;
  BvhLink links[capacity];

  /// The bottom link ends each traversal, and is never overwritten.
  AKTIS_FUNCTION TraversalStack() { links[0] = BvhLink::to(LinkTarget::nothing); }
};

struct Traversal {
  BvhLink next = BvhLink::to(LinkTarget::nothing);
  int pending = 0;
  float from = 0, limit = 0;  ///< boxes that the ray does not meet between these are skipped
  SlabRay box_ray;            ///< its distances count from `from`
  /// Within an instance: the ray in that frame. Its origin is moved to the distance `start`, where
  /// it passes the centre, so that rounding follows the instance's size and not its distance.
  std::uint32_t instance = none;
  std::uint32_t own = none;
  Vec3f origin, direction;
  float start = 0;
  BvhLink paused_at =
      BvhLink::to(LinkTarget::nothing);  ///< where to go on within the next instance

  /// The volume's boundary comes last, when its contents have shortened the ray. `Rotated`
  /// may be false in a scene without primitives, which has no rotated BVH.
  template <bool Rotated = true>
  AKTIS_FUNCTION void begin(const GeometryView& geometry, BvhLink contents, BvhLink boundary,
                            const Ray& ray, float length, TraversalStack& stack) {
    const bool has_contents = contents.target() != LinkTarget::nothing;
    next = has_contents ? contents : boundary;
    pending = 1;
    paused_at = BvhLink::to(LinkTarget::nothing);
    if (has_contents) stack.links[pending++] = boundary;
    limit = length;
    if (at_node()) enter_world<Rotated>(geometry, ray);
  }

  AKTIS_FUNCTION bool at_node() const { return next.is_either(LinkTarget::world_node); }
  AKTIS_FUNCTION bool at_leaf() const { return next.is_either(LinkTarget::triangle_pair); }
  AKTIS_FUNCTION bool at_frame() const { return next.is_either(LinkTarget::instance); }
  /// For a traversal that is `at_frame`: only the boundary is left.
  AKTIS_FUNCTION bool at_boundary() const { return pending == 1; }
  AKTIS_FUNCTION bool done() const { return next.is_either(LinkTarget::nothing); }

  /// The top of the stack. Call it before the work that precedes a pop, to hide the load's latency.
  AKTIS_FUNCTION BvhLink peek(const TraversalStack& stack) const {
    AKTIS_EXPECT(pending > 0);
    return stack.links[pending - 1];
  }

  AKTIS_FUNCTION void pop(BvhLink top) {
    --pending;
    next = top;
    if (next.target() == LinkTarget::world_node && instance != none) {
      next = BvhLink::to(LinkTarget::resumed_world_node, next.bits);
    }
  }

  AKTIS_FUNCTION void visit_node(const GeometryView& geometry, TraversalStack& stack) {
    AKTIS_EXPECT(at_node() && pending + int{BvhNode::width} - 1 <= TraversalStack::capacity);
    const BvhNode& node = load(geometry.nodes[next.index()]);
    const BvhLink top = peek(stack);
    prefetch_children(geometry, node);
    const EntryDistances entries = intersect_children(node, box_ray, limit - from);
    int nearest = entries.distance[0];
    next = node.children[0];
    AKTIS_UNROLL
    for (unsigned i = 1; i < BvhNode::width; ++i) {
      const bool nearer = entries.distance[i] < nearest;
      const bool both = max(entries.distance[i], nearest) != EntryDistances::missed;
      const std::uint32_t child = node.children[i].bits;
      push_if(both, BvhLink{nearer ? next.bits : child}, stack.links, pending);
      next.bits = nearer ? child : next.bits;
      nearest = min(entries.distance[i], nearest);
    }
    if (nearest == EntryDistances::missed) pop(top);
  }

  template <bool Rotated = true>
  AKTIS_FUNCTION void change_frame(const GeometryView& geometry, const Ray& ray) {
    if (next.target() == LinkTarget::instance) {
      enter_instance(load(geometry.instances[next.index()]), ray);
      aim();
    } else {
      enter_world<Rotated>(geometry, ray);
      next = BvhLink::to(LinkTarget::world_node, next.index());
    }
  }

  /// `record` is the instance of the next link. `aim` must follow,
  /// unless the instance is left at once.
  AKTIS_FUNCTION void enter_instance(const Instance& record, const Ray& ray) {
    instance = next.index();
    const Ray centred{ray.origin - record.centre, ray.direction};
    start = -dot(cast<float>(centred.origin), ray.direction);
    const Rotation<float> to_local{record.x_axis, record.y_axis,
                                   cross(record.x_axis, record.y_axis)};
    origin = to_local * cast<float>(centred.at(start));
    direction = to_local * ray.direction;
    own = record.own;
    next = paused_at.target() == LinkTarget::nothing ? record.root : paused_at;
    paused_at = BvhLink::to(LinkTarget::nothing);
  }

  AKTIS_FUNCTION void aim() { box_ray = SlabRay::through(origin, direction, start - from); }

  /// The state of a paused traversal. Its first move on resuming is to enter its frame again.
  struct Bookmark {
    BvhLink next, paused_at;
    float limit;
  };

  AKTIS_FUNCTION Bookmark bookmark() const {
    if (next.target() == LinkTarget::world_node) {
      return {BvhLink::to(LinkTarget::resumed_world_node, next.index()), paused_at, limit};
    }
    if (at_node() || at_leaf()) return {BvhLink::to(LinkTarget::instance, instance), next, limit};
    return {next, paused_at, limit};
  }

  AKTIS_FUNCTION void resume(const Bookmark& mark, int links_pending) {
    next = mark.next;
    paused_at = mark.paused_at;
    limit = mark.limit;
    pending = links_pending;
  }

  /// Runs the traversal to its end, for callers that need not pause.
  template <class TestLeaf>
  AKTIS_FUNCTION void run(const GeometryView& geometry, const Ray& ray, TraversalStack& stack,
                          const TestLeaf& test_leaf) {
    while (!done()) {
      if (at_node()) {
        visit_node(geometry, stack);
      } else if (at_leaf()) {
        test_leaf();
        pop(peek(stack));
      } else {
        change_frame(geometry, ray);
      }
    }
  }

 private:
  /// Most children are nodes or triangle pairs. Telling the others apart would cost more than a
  /// useless prefetch does.
  AKTIS_FUNCTION static void prefetch_children(const GeometryView& geometry, const BvhNode& node) {
    static_assert(sizeof(TrianglePair) == sizeof(BvhNode));
    const void *triangle_pairs = geometry.triangle_pairs, *nodes = geometry.nodes;
    AKTIS_UNROLL
    for (const BvhLink child : node.children) {
      prefetch(child.target() == LinkTarget::triangle_pair ? triangle_pairs : nodes,
               sizeof(BvhNode) * child.index());
    }
  }

  template <bool Rotated>
  AKTIS_FUNCTION void enter_world(const GeometryView& geometry, const Ray& ray) {
    instance = none;
    Vec3f point = cast<float>(ray.origin), along = ray.direction;
    if (Rotated && next.index() >= geometry.first_rotated_node) {
      const Rotation<float> rotation =
          load(geometry.node_axes[next.index() - geometry.first_rotated_node]).from_world();
      point = rotation * point;
      along = rotation * along;
    }
    box_ray = SlabRay::through(point, along, -from);
  }
};

}  // namespace aktis

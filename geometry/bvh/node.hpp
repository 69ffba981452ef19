// The wide BVH node that kernels traverse: four children's boxes at 8 bits a plane, in 64 bytes.
// After Ylitie, Karras and Laine, "Efficient incoherent ray traversal on GPUs through compressed
// wide BVHs", 2017.
#pragma once

#include <cstdint>

#include "core/base/assert.hpp"
#include "core/base/intrinsics.hpp"
#include "core/math/vec.hpp"

namespace aktis {

/// What a link leads to. A volume's top-level BVH is in the world's frame or a rotated one, and its
/// leaves are instances. An instance is one primitive, or has a bottom-level BVH in its own frame,
/// whose leaves are triangle pairs. Nodes hold only the first five values. The order puts those
/// that a traversal treats alike next to each other, for BvhLink::is_either.
enum class LinkTarget : std::uint32_t {
  world_node,
  local_node,
  triangle_pair,
  primitive,
  instance,
  resumed_world_node,  ///< a world node that a traversal returns to from an instance
  nothing,
};

/// A LinkTarget in the top three bits, and below them an index into that target's table.
struct BvhLink {
  static constexpr std::uint32_t shift = 29;
  std::uint32_t bits;

  AKTIS_FUNCTION static BvhLink to(LinkTarget target, std::uint32_t index = 0) {
    AKTIS_EXPECT(index >> shift == 0);
    return {static_cast<std::uint32_t>(target) << shift | index};
  }
  AKTIS_FUNCTION LinkTarget target() const { return static_cast<LinkTarget>(bits >> shift); }
  /// Whether it leads to `first` or to the next LinkTarget in the list.
  AKTIS_FUNCTION bool is_either(LinkTarget first) const {
    return bits - to(first).bits < 2U << shift;
  }
  AKTIS_FUNCTION std::uint32_t index() const { return bits & ((1U << shift) - 1); }
};

struct alignas(64) BvhNode {
  static constexpr unsigned width = 4;
  /// The traversal of one BVH never has more than this many links on its stack.
  static constexpr int max_stack_size = 47;

  /// Child i's plane on an axis lies at origin + scale * biased_byte(lower or upper, i).
  Vec3f origin, scale;
  Vec3<std::uint32_t> lower, upper;
  BvhLink children[width];
};

/// A ray prepared for the slab test: it meets the plane at x at the distance x * slope + offset.
struct SlabRay {
  Vec3f slope, offset;

  /// The ray that is at `point` at the distance `at`.
  AKTIS_FUNCTION static SlabRay through(const Vec3f& point, const Vec3f& direction, float at) {
    const auto slope_of = [](float d) {
      return approximate_reciprocal(std::abs(d) > 1e-18F ? d : 1e-18F);
    };
    const Vec3f slope{slope_of(direction.x), slope_of(direction.y), slope_of(direction.z)};
    return {slope,
            {std::fma(-point.x, slope.x, at), std::fma(-point.y, slope.y, at),
             std::fma(-point.z, slope.z, at)}};
  }
};

/// Where a ray enters each child, as the bits of a float that is not negative; such bits order as
/// integers do.
struct EntryDistances {
  static constexpr int missed = 0x7fffffff;
  int distance[BvhNode::width];
};

AKTIS_FUNCTION EntryDistances intersect_children(const BvhNode& node, const SlabRay& ray,
                                                 float limit) {
  struct Slab {
    float scale, offset;
    std::uint32_t near, far;

    AKTIS_FUNCTION int at(std::uint32_t planes, unsigned child) const {
      return bit_cast<int>(std::fma(biased_byte(planes, child), scale, offset));
    }
  };
  const auto slab = [&](int axis) {
    const bool backwards = ray.slope[axis] < 0;
    return Slab{node.scale[axis] * ray.slope[axis],
                std::fma(node.origin[axis], ray.slope[axis], ray.offset[axis]),
                backwards ? node.upper[axis] : node.lower[axis],
                backwards ? node.lower[axis] : node.upper[axis]};
  };
  const Slab x = slab(0), y = slab(1), z = slab(2);
  EntryDistances entries;
  AKTIS_VECTORISE
  for (unsigned i = 0; i < BvhNode::width; ++i) {
    const int near = max3_or_zero(x.at(x.near, i), y.at(y.near, i), z.at(z.near, i));
    const int far = min3(x.at(x.far, i), y.at(y.far, i), z.at(z.far, i));
    entries.distance[i] = near <= min(far, bit_cast<int>(limit)) ? near : EntryDistances::missed;
  }
  return entries;
}

}  // namespace aktis

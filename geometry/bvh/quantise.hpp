// Rounds the boxes of a node's children to 8 bits a plane, and reads them back.
#pragma once

#include "geometry/bvh/bounds.hpp"
#include "geometry/bvh/node.hpp"

namespace aktis {

struct QuantisedAxis {
  float origin, scale;
  std::uint32_t lower, upper;
};

/// Rounds outwards. A slot with no child has its planes the wrong way round, so no ray enters it.
AKTIS_FUNCTION QuantisedAxis quantise(const Bounds& all, const Bounds* boxes, unsigned count,
                                      int axis) {
  constexpr double bias = 32768;
  constexpr double slack = 0.02;  // of a step: what the bias costs in rounding
  const double reach = max(std::abs(all.lower[axis]), std::abs(all.upper[axis]));
  const auto scale = static_cast<float>(max(all.size()[axis] / 253, reach * 0x1p-21));
  const auto origin = static_cast<float>(all.lower[axis] - (bias + 1) * scale);
  QuantisedAxis result{origin, scale, 0, 0};
  for (unsigned i = 0; i < BvhNode::width; ++i) {
    double lower = 255, upper = 0;
    if (i < count) {
      lower = std::floor((boxes[i].lower[axis] - origin) / scale - bias - slack);
      upper = std::ceil((boxes[i].upper[axis] - origin) / scale - bias + slack);
    }
    AKTIS_ASSERT(lower >= 0 && upper <= 255);
    result.lower |= static_cast<std::uint32_t>(lower) << 8 * i;
    result.upper |= static_cast<std::uint32_t>(upper) << 8 * i;
  }
  return result;
}

/// Collects the children of a node, and quantises their boxes.
struct BvhNodeBuilder {
  BvhLink links[BvhNode::width];
  Bounds boxes[BvhNode::width];
  unsigned count;

  AKTIS_FUNCTION void add(BvhLink link, const Bounds& box) {
    AKTIS_EXPECT(count < BvhNode::width);
    links[count] = link;
    boxes[count++] = box;
  }

  AKTIS_FUNCTION BvhNode node() const {
    Bounds all = boxes[0];
    for (unsigned k = 1; k < count; ++k) all.add(boxes[k]);
    const QuantisedAxis x = quantise(all, boxes, count, 0);
    const QuantisedAxis y = quantise(all, boxes, count, 1);
    const QuantisedAxis z = quantise(all, boxes, count, 2);
    // Should rounding let a ray into an empty slot, it meets the first child once more.
    const auto link = [&](unsigned k) { return links[k < count ? k : 0]; };
    return {{x.origin, y.origin, z.origin},
            {x.scale, y.scale, z.scale},
            {x.lower, y.lower, z.lower},
            {x.upper, y.upper, z.upper},
            {link(0), link(1), link(2), link(3)}};
  }
};

/// A child's quantised box; empty for a slot with no child.
inline Bounds child_bounds(const BvhNode& node, unsigned child) {
  const auto corner = [&](const Vec3<std::uint32_t>& planes) {
    const auto plane = [&](int axis) {
      return node.origin[axis] + double{node.scale[axis]} * biased_byte(planes[axis], child);
    };
    return Vec3d{plane(0), plane(1), plane(2)};
  };
  return {corner(node.lower), corner(node.upper)};
}

}  // namespace aktis

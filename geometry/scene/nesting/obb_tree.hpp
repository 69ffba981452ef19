// Finds the overlapping pairs among oriented bounding boxes (OBBs). Axis-aligned boxes, and so a
// BinaryBvh, would not do: those of parallel, slanted fibres or wires nearly all overlap.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "geometry/bvh/bounds.hpp"

namespace aktis {

struct OrientedBox {
  Vec3d centre, half;
  Rotation<double> axes;  ///< each row is one of the box's axes
};

OrientedBox oriented(const Bounds& bounds, const Transform& placement);

/// Visits once each pair of boxes that overlap, the lower index first.
void for_overlapping_pairs(const std::vector<OrientedBox>& boxes,
                           const std::function<void(std::uint32_t, std::uint32_t)>& visit);

}  // namespace aktis

// A tree of turned boxes, which stays tight around long, slanted solids such as fibres and wires.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "geometry/bvh/bounds.hpp"

namespace aktis {

struct OrientedBox {
  Vec3d centre, half;
  Rotation<double> axes;  ///< by rows
};

OrientedBox oriented(const Bounds& bounds, const Transform& placement);

/// Visits once each pair of boxes that overlap, the lower index first.
void for_overlapping_pairs(const std::vector<OrientedBox>& boxes,
                           const std::function<void(std::uint32_t, std::uint32_t)>& visit);

}  // namespace aktis

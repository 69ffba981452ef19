// An entry grid lets a ray skip the upper levels of the BVH of a round mesh, such as a vessel.
//
// The mesh's faces lie in the thin shell between its inscribed and bounding spheres, which most
// rays cross within a short distance. Each cell of a grid over the bounding sphere links to a
// subtree that has all faces within `reach` of the cell.
#pragma once

#include "geometry/bvh/node.hpp"

namespace aktis {

struct EntryGrid {
  /// As a fraction of the bounding sphere's radius.
  static constexpr float reach = 0x1p-7F;
  /// The limit of `first`.
  static constexpr std::uint32_t max_cells = 1 << 25;

  std::uint32_t first : 25;  ///< its first cell in GeometryView::entry_cells
  std::uint32_t side : 7;    ///< cells along each edge; 0 for a mesh that has none

  AKTIS_FUNCTION static bool is_round(float radius, float inscribed_radius) {
    return radius - inscribed_radius <= reach * radius;
  }

  /// Whether a grid is of use to a ray that can hit the mesh only within a span of this length.
  AKTIS_FUNCTION static bool applies(float radius, float inscribed_radius, float span) {
    return is_round(radius, inscribed_radius) && span >= 0 && span < 2 * reach * radius;
  }

  /// The cell of a point that is given relative to the sphere's centre.
  AKTIS_FUNCTION std::uint32_t cell(const Vec3f& point, float radius) const {
    const float half = 0.5F * static_cast<float>(side);
    const float scale = half * approximate_reciprocal(radius);
    const auto along = [&](float x) {
      return min<std::uint32_t>(static_cast<std::uint32_t>(max(std::fma(x, scale, half), 0.F)),
                                side - 1U);
    };
    return first + (along(point.x) * side + along(point.y)) * side + along(point.z);
  }
};

}  // namespace aktis

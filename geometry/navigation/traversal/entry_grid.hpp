// A way past the upper levels of the tree of a round mesh, such as a vessel's.
//
// Its faces lie in the thin shell between its two balls, which most rays cross in a short stretch.
// Each cell of a grid over the outer ball links to all faces within `reach` of the cell.
#pragma once

#include "geometry/bvh/node.hpp"

namespace aktis {

struct EntryGrid {
  /// As a part of the outer ball's radius.
  static constexpr float reach = 0x1p-7F;
  /// No directory begins beyond these.
  static constexpr std::uint32_t most_cells = 1 << 25;

  std::uint32_t first : 25;  ///< of its cells
  std::uint32_t side : 7;    ///< cells along each edge; 0 for a mesh that has none

  AKTIS_FUNCTION static bool is_round(float radius, float inscribed_radius) {
    return radius - inscribed_radius <= reach * radius;
  }

  /// For a ray that can meet the mesh only along this stretch.
  AKTIS_FUNCTION static bool may_serve(float radius, float inscribed_radius, float stretch) {
    return is_round(radius, inscribed_radius) && stretch >= 0 && stretch < 2 * reach * radius;
  }

  /// For a point relative to the ball's centre.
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

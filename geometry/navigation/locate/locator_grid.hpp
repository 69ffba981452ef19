// A grid of located points. Any other point is located by a short line from that of its cell, or
// with no line at all if the cell holds no face.
#pragma once

#include "geometry/navigation/locate/location.hpp"

namespace aktis {

struct alignas(16) LocatorCell {
  static constexpr std::uint32_t clear = 1U << 31U;  ///< in `medium`: the cell holds no face

  Vec3d anchor;
  std::uint32_t volume, medium;
};

/// The result does not depend on the grid, except for the side that rounding gives to a point on a
/// face. A point beyond the grid is located from the nearest cell.
struct LocatorGrid {
  const LocatorCell* cells = nullptr;
  Vec3d lower, step;
  Vec3d per_mm;  ///< the reciprocal of `step`
  Vec3<std::uint32_t> size;
  bool has_explicit_world = false;  ///< volume 0 lies around the world

  AKTIS_FUNCTION std::uint32_t cell_count() const { return size.x * size.y * size.z; }

  AKTIS_FUNCTION LocatorCell locate_cell(const GeometryView& geometry, const Location& root,
                                         std::uint32_t cell) const {
    AKTIS_EXPECT(cell < cell_count());
    const Vec3d place = cast<double>(
        Vec3<std::uint32_t>{cell % size.x, cell / size.x % size.y, cell / size.x / size.y});
    const Vec3d centre =
        lower + Vec3d{(place.x + 0.5) * step.x, (place.y + 0.5) * step.y, (place.z + 0.5) * step.z};
    const Location at = locate_from(geometry, root, centre, generic_direction());
    const float zone = surface_tolerance(geometry);
    const bool clear =
        at.position == centre &&
        box_is_clear(geometry, at.volume, centre, fma(0.5F, cast<float>(step), {zone, zone, zone}));
    return {at.position, at.volume, clear ? at.medium | LocatorCell::clear : at.medium};
  }

  /// As locate_from.
  AKTIS_FUNCTION Location find(const GeometryView& geometry, const Vec3d& point,
                               const Vec3f& heading) const {
    std::uint32_t index = 0;
    bool within = true;
    AKTIS_UNROLL
    for (int axis = 2; axis >= 0; --axis) {
      const double place = (point[axis] - lower[axis]) * per_mm[axis];
      const double kept = min(max(place, 0.0), size[axis] - 0x1p-20);
      within = within && place == kept;
      index = index * size[axis] + static_cast<std::uint32_t>(kept);
    }
    const LocatorCell& cell = load(cells[index]);
    const std::uint32_t medium = cell.medium & ~LocatorCell::clear;
    if (within && cell.medium != medium) return {point, cell.volume, medium};
    return locate_from(geometry, {cell.anchor, cell.volume, medium}, point, heading);
  }

  /// The volume in which a primary photon starts there: none outside the world.
  AKTIS_FUNCTION std::uint32_t start_volume(const GeometryView& geometry,
                                            const Location& at) const {
    if (at.volume != world_volume) return at.volume;
    const Volume& world = geometry.volumes[world_volume];
    const Vec3f p = cast<float>(at.position), above = p - world.lower, below = world.upper - p;
    const float depth =
        min(min(min(above.x, above.y), above.z), min(min(below.x, below.y), below.z));
    return has_explicit_world || depth < 0 ? none : world_volume;
  }
};

}  // namespace aktis

// Finds the volume and the medium at a point, by following rays as photons do.
#pragma once

#include "geometry/scene/scene_data.hpp"

namespace aktis {

struct PointLocation {
  /// The point itself or, if it lies on a face or an edge, one just clear of it.
  Vec3d position;
  std::uint32_t volume = world_volume;
  std::uint32_t medium = 0;
  std::uint32_t on_solid = none;  ///< the placed solid on whose face the point lay
  /// False if sheets around the point, or they and the enclosing solid, declare different media.
  bool unambiguous = true;
};

/// A point on a face belongs to the side that `heading` leads to. The point must be in the world.
PointLocation locate(const SceneData& scene, const Vec3d& point,
                     const std::optional<Vec3d>& heading);

/// Direction i of `count` that are spread evenly over the sphere, none along an axis.
Vec3f fibonacci_direction(int i, int count);

/// In an explicit hierarchy: the placed solids that a photon may enter directly from `placed`. It
/// may list a few too many.
std::vector<std::uint32_t> adjacent_solids(const SceneData& scene, std::uint32_t placed);

}  // namespace aktis

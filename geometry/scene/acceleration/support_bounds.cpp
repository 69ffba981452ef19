#include "geometry/scene/acceleration/support_bounds.hpp"

namespace aktis {

// The grid is the integer points on the faces of a cube. A vector on a face is a weighted mean of
// the four around it.
double SupportBounds::bound(const Vec3d& direction, const Support& support) {
  constexpr int half = 8, side = 2 * half + 1;
  const double largest = largest_magnitude(direction);
  const Vec3d on_cube =
      double{half} * Vec3d{direction.x / largest, direction.y / largest, direction.z / largest};
  const Vec3d low{std::floor(on_cube.x), std::floor(on_cube.y), std::floor(on_cube.z)};
  double sum = 0;
  for (unsigned corner = 0; corner < 8; ++corner) {
    const Vec3d point =
        low + cast<double>(Vec3<unsigned>{corner & 1U, corner >> 1U & 1U, corner >> 2U});
    const Vec3d share = Vec3d{1, 1, 1} - absolute(point - on_cube);
    const double weight = share.x * share.y * share.z;
    if (weight == 0) continue;
    const auto [entry, is_new] =
        known_.try_emplace(static_cast<int>(dot(point, {side * side, side, 1})));
    if (is_new) entry->second = support(point);
    sum += weight * entry->second;
  }
  return sum * largest / half;
}

Bounds SupportBounds::placed(const Transform& to_world, const Support& support) {
  const Rotation<double>& r = to_world.rotation;
  const Bounds rotated{{-bound(-r.x, support), -bound(-r.y, support), -bound(-r.z, support)},
                       {bound(r.x, support), bound(r.y, support), bound(r.z, support)}};
  return rotated.shifted(to_world.position);
}

}  // namespace aktis

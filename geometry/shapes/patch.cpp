#include "geometry/shapes/patch.hpp"

namespace aktis {

Interval along(const Patch& patch, const Vec3d& unit) {
  const Vec3d local = unrotate(patch.frame.rotation, unit);
  const double middle = dot(patch.frame.position, unit);
  return {middle - patch.solid.support(-local), middle + patch.solid.support(local)};
}

Interval along(const Triangle& triangle, const Vec3d& unit) {
  const auto& [a, b, c] = triangle.corner;
  const auto [lower, upper] = std::minmax({dot(a, unit), dot(b, unit), dot(c, unit)});
  return {lower, upper};
}

Interval from_origin(const Patch& patch) {
  return patch.solid.distances_from(patch.frame.to_local({}));
}

Interval from_origin(const Triangle& triangle) {
  const auto& [a, b, c] = triangle.corner;
  return {distance(triangle, {}), std::max({norm(a), norm(b), norm(c)})};
}

Interval from_z_axis(const Patch& patch) { return patch.solid.distances_from_z_axis(patch.frame); }

Interval from_z_axis(const Triangle& triangle) {
  const auto& [a, b, c] = triangle.corner;
  return from_origin(Triangle{{without_z(a), without_z(b), without_z(c)}});
}

double least_distance_from_z_axis(const Patch& patch, const Vec3d& towards) {
  constexpr Vec3d z{0, 0, 1};
  double least = -Bounds::huge;
  for (const Vec3d& normal :
       {towards, cross(z, patch.axis(0)), cross(z, patch.axis(1)), cross(z, patch.axis(2))}) {
    if (norm(normal) > 1e-100) {
      least = std::max(least, gap(along(patch, normalized(normal)), {0, 0}));
    }
  }
  return least;
}

}  // namespace aktis

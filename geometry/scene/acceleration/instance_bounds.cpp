#include "geometry/scene/acceleration/instance_bounds.hpp"

namespace aktis {
namespace {

constexpr std::size_t max_slices_per_solid = 64, max_slices_per_scene = 1 << 21;

/// Slice i of `count` across the box's longest side.
Bounds slice(const Bounds& box, std::size_t i, std::size_t count) {
  const Vec3d size = box.size();
  const int axis = largest_axis(size);
  const Vec3d length{axis == 0 ? size.x : 0, axis == 1 ? size.y : 0, axis == 2 ? size.z : 0};
  const auto share = [&](std::size_t n) {
    return static_cast<double>(n) / static_cast<double>(count);
  };
  return {fma(share(i), length, box.lower), fma(-share(count - 1 - i), length, box.upper)};
}

/// Whether it is a ring or a part of one, such as a bent fibre, which is best sliced by angle.
bool is_ring(const Tube& tube) {
  const double length = tube.radius * tube.sweep_angle * pi / 180;
  return 8 * std::max(tube.radius - tube.inner_radius, tube.height) < length;
}

/// The box around slice i of `count` of a tube's range of angles.
Bounds sector_bounds(Tube tube, std::size_t i, std::size_t count, const Transform& placement) {
  tube.sweep_angle /= static_cast<double>(count);
  tube.start_angle += static_cast<double>(i) * tube.sweep_angle;
  const Patch sector{tube.prepare(), placement};
  const Interval x = along(sector, {1, 0, 0}), y = along(sector, {0, 1, 0}),
                 z = along(sector, {0, 0, 1});
  return {{x.lower, y.lower, z.lower}, {x.upper, y.upper, z.upper}};
}

}  // namespace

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

std::vector<Bounds> sliced_bounds(const SceneData& scene, const Body& body,
                                  const Transform& placement, const Bounds& whole, double margin) {
  if (!body.primitive()) return {whole};
  const std::size_t most =
      std::min(max_slices_per_solid, max_slices_per_scene / scene.expansion.solids.size());
  const Tube* tube = std::get_if<Tube>(&body.shape());
  const bool by_angle = tube != nullptr && is_ring(*tube);
  const auto box = [&](std::size_t i, std::size_t count) {
    return by_angle ? sector_bounds(*tube, i, count, placement)
                    : slice(body.bounds(), i, count).transformed(placement);
  };
  // Double the number of slices while that cuts their summed area by 30%. The halves of a ring gain
  // nothing, so it starts with more.
  std::size_t count = 1, next = by_angle ? 8 : 2;
  for (double area = whole.padded(margin).area(); next <= most; next *= 2) {
    const double finer = static_cast<double>(next) * box(next / 3, next).padded(margin).area();
    if (finer > 0.7 * area) break;
    area = finer;
    count = next;
  }
  if (count == 1) return {whole};
  std::vector<Bounds> boxes;
  boxes.reserve(count);
  for (std::size_t i = 0; i < count; ++i) boxes.push_back(box(i, count));
  return boxes;
}

}  // namespace aktis

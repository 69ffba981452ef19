#include "geometry/scene/acceleration/sliced_bounds.hpp"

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

}  // namespace

std::vector<Bounds> sliced_bounds(const SceneData& scene, std::uint32_t placed, const Bounds& whole,
                                  double margin) {
  const Body& body = scene.body(placed);
  if (!body.primitive()) return {whole};
  const Transform& to_world = scene.expansion.to_world(placed);
  const std::size_t most =
      std::min(max_slices_per_solid, max_slices_per_scene / scene.expansion.solids.size());
  // Double the number of slices while that cuts their summed area by 30%.
  std::size_t count = 1;
  for (double area = whole.padded(margin).area(); 2 * count <= most; count *= 2) {
    const Bounds one = slice(body.bounds(), 0, 2 * count).transformed(to_world);
    const double finer = 2 * static_cast<double>(count) * one.padded(margin).area();
    if (finer > 0.7 * area) break;
    area = finer;
  }
  if (count == 1) return {whole};
  std::vector<Bounds> boxes;
  boxes.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    boxes.push_back(slice(body.bounds(), i, count).transformed(to_world));
  }
  return boxes;
}

}  // namespace aktis

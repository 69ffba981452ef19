#include "backends/sources/locator_layout.hpp"

#include "geometry/scene/locate.hpp"

namespace aktis {
namespace {

constexpr double queries_per_cell = 64;
constexpr double most_cells = 1 << 18;

/// The nearest point of `box`.
Vec3d within(const Bounds& box, const Vec3d& p) {
  return {std::clamp(p.x, box.lower.x, box.upper.x), std::clamp(p.y, box.lower.y, box.upper.y),
          std::clamp(p.z, box.lower.z, box.upper.z)};
}

Vec3d cells_along(const Vec3d& size, double budget) {
  const auto with_edge = [&](double edge) {
    return Vec3d{std::ceil(size.x / edge), std::ceil(size.y / edge), std::ceil(size.z / edge)};
  };
  Vec3d cells{1, 1, 1};
  for (double edge = largest_magnitude(size);;) {
    edge *= 0.9;
    const Vec3d finer = with_edge(edge);
    if (finer.x * finer.y * finer.z > budget) return cells;
    cells = finer;
  }
}

}  // namespace

AtlasPlan plan_atlas(const Scene& scene, const Bounds& box, double queries) {
  const SceneData& data = scene.data();
  const Bounds grid = Bounds{within(data.world, box.lower), within(data.world, box.upper)}.padded(
      data.least_tolerance);
  const Vec3d size = grid.size();
  const Vec3d cells = cells_along(size, std::min(queries / queries_per_cell, most_cells));
  const PointLocation root = locate(data, within(data.world, grid.centre()), std::nullopt);
  return {{nullptr,
           grid.lower,
           {size.x / cells.x, size.y / cells.y, size.z / cells.z},
           {cells.x / size.x, cells.y / size.y, cells.z / size.z},
           cast<std::uint32_t>(cells),
           scene.detector().tree.has_value()},
          {root.position, root.volume, root.medium}};
}

}  // namespace aktis

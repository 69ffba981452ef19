#include "backends/sources/locator_layout.hpp"

#include "geometry/scene/locate.hpp"

namespace aktis {
namespace {

constexpr double queries_per_cell = 64;
constexpr double max_locator_cells = 1 << 18;

/// The numbers of nearly cubic cells along a box's edges, with at most `budget` cells in all.
Vec3d cells_along(const Vec3d& size, double budget) {
  Vec3d cells{1, 1, 1};
  for (double edge = largest_magnitude(size);;) {
    edge *= 0.9;
    const Vec3d finer{std::ceil(size.x / edge), std::ceil(size.y / edge), std::ceil(size.z / edge)};
    if (finer.x * finer.y * finer.z > budget) return cells;
    cells = finer;
  }
}

}  // namespace

LocatorLayout lay_out_locator(const Scene& scene, const Bounds& box, double queries) {
  const SceneData& data = scene.data();
  const auto in_world = [&](const Vec3d& point) {
    return lowest(highest(point, data.world.lower), data.world.upper);
  };
  const Bounds grid = Bounds{in_world(box.lower), in_world(box.upper)}.padded(data.least_tolerance);
  const Vec3d size = grid.size();
  const Vec3d cells = cells_along(size, std::min(queries / queries_per_cell, max_locator_cells));
  const PointLocation root = locate(data, in_world(grid.centre()), std::nullopt);
  return {{nullptr,
           grid.lower,
           {size.x / cells.x, size.y / cells.y, size.z / cells.z},
           {cells.x / size.x, cells.y / size.y, cells.z / size.z},
           cast<std::uint32_t>(cells),
           scene.detector().tree.has_value()},
          {root.position, root.volume, root.medium}};
}

}  // namespace aktis

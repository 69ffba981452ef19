#include "backends/sources/locator_layout.hpp"

#include "geometry/scene/locate.hpp"

namespace aktis {
namespace {

constexpr double queries_per_cell = 64;
constexpr double max_locator_cells = 1 << 18;

Vec3d nearest_point(const Bounds& box, const Vec3d& p) {
  return lowest(highest(p, box.lower), box.upper);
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

LocatorLayout lay_out_locator(const Scene& scene, const Bounds& box, double queries) {
  const SceneData& data = scene.data();
  const Bounds grid =
      Bounds{nearest_point(data.world, box.lower), nearest_point(data.world, box.upper)}.padded(
          data.least_tolerance);
  const Vec3d size = grid.size();
  const Vec3d cells = cells_along(size, std::min(queries / queries_per_cell, max_locator_cells));
  const PointLocation root = locate(data, nearest_point(data.world, grid.centre()), std::nullopt);
  return {{nullptr,
           grid.lower,
           {size.x / cells.x, size.y / cells.y, size.z / cells.z},
           {cells.x / size.x, cells.y / size.y, cells.z / size.z},
           cast<std::uint32_t>(cells),
           scene.detector().tree.has_value()},
          {root.position, root.volume, root.medium}};
}

}  // namespace aktis

// Locates points of a map's grid, on the host.
#pragma once

#include <vector>

#include "backends/sources/locator_layout.hpp"
#include "core/math/voxel_grid.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis {

class HostLocator {
 public:
  /// For about `queries` points. The scene must outlive it.
  HostLocator(const Scene& scene, const VoxelGrid& grid, double queries)
      : geometry(scene.data().host_view()) {
    const LocatorLayout plan = lay_out_locator(scene, {grid.lower, grid.upper}, queries);
    locator_grid = plan.locator_grid;
    for (std::uint32_t cell = 0; cell < locator_grid.cell_count(); ++cell) {
      cells_.push_back(locator_grid.locate_cell(geometry, plan.root, cell));
    }
    locator_grid.cells = cells_.data();
  }
  HostLocator(const HostLocator&) = delete;
  HostLocator& operator=(const HostLocator&) = delete;

  Location find(const Vec3d& point) const {
    return locator_grid.find(geometry, point, generic_direction());
  }

  GeometryView geometry;
  LocatorGrid locator_grid;

 private:
  std::vector<LocatorCell> cells_;
};

}  // namespace aktis

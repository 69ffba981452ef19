// Makes an Atlas on the device.
#pragma once

#include "backends/device/buffers.hpp"
#include "backends/device/device_scene.hpp"
#include "backends/device/kokkos_ext.hpp"
#include "backends/sources/locator_layout.hpp"

namespace aktis {

struct SurveyCells {
  GeometryView geometry;
  AtlasPlan plan;
  LocatorCell* cells;

  AKTIS_FUNCTION void operator()(std::uint32_t cell) const {
    cells[cell] = plan.locator_grid.locate_cell(geometry, plan.root, cell);
  }
};

/// An atlas for about `queries` points within `box`. It keeps its cells in `cells`.
template <class Space>
LocatorGrid survey(const Space& space, const DeviceScene& stage, const Bounds& box, double queries,
                   Buffer<LocatorCell, Space>& cells) {
  AtlasPlan plan = plan_atlas(*stage.scene, box, queries);
  const std::uint32_t count = plan.locator_grid.cell_count();
  Kokkos::parallel_for("aktis::survey", range_policy(space, count),
                       SurveyCells{stage.geometry, plan, cells.reserve(count)});
  plan.locator_grid.cells = cells.data();
  return plan.locator_grid;
}

}  // namespace aktis

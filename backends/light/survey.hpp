// Makes an Atlas on the device.
#pragma once

#include "backends/buffers.hpp"
#include "backends/kokkos_ext.hpp"
#include "backends/light/atlas_plan.hpp"
#include "backends/stage.hpp"

namespace aktis {

struct SurveyCells {
  GeometryView geometry;
  AtlasPlan plan;
  AtlasCell* cells;

  AKTIS_FUNCTION void operator()(std::uint32_t cell) const {
    cells[cell] = plan.atlas.survey(geometry, plan.root, cell);
  }
};

/// An atlas for about `queries` points within `box`. It keeps its cells in `cells`.
template <class Space>
Atlas survey(const Space& space, const Stage& stage, const Bounds& box, double queries,
             Buffer<AtlasCell, Space>& cells) {
  AtlasPlan plan = plan_atlas(*stage.scene, box, queries);
  const std::uint32_t count = plan.atlas.cell_count();
  Kokkos::parallel_for("aktis::survey", over(space, count),
                       SurveyCells{stage.geometry, plan, cells.reserve(count)});
  plan.atlas.cells = cells.data();
  return plan.atlas;
}

}  // namespace aktis

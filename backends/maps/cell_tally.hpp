// Adds up hits by voxel, channel and time bin on the device. No Kokkos is seen from here.
#pragma once

#include <memory>

#include "backends/maps/voxel_cells.hpp"
#include "backends/simulation.hpp"

namespace aktis {

/// Sorts a batch's keys and adds up each run of equal ones, so it needs no atomic operation and no
/// memory for a cell without hits.
class CellTally : public Tally {
 public:
  /// The events [first_event, first_event + events) are the voxels of `cells`, which hits go to.
  std::uint32_t first_event = 0, events = 0;
  VoxelCells cells;
};

std::unique_ptr<CellTally> make_cell_tally(const std::string& backend, const CellKeys& keys,
                                           const Binning& time);

}  // namespace aktis

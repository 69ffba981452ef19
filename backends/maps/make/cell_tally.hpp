// Adds up hits by voxel, channel and time bin on the device. No Kokkos is seen from here.
#pragma once

#include <memory>

#include "backends/maps/make/voxel_cells.hpp"
#include "backends/transport/simulation.hpp"

namespace aktis {

/// Sorts a batch's keys and adds up each run of equal ones, so it needs no atomic operation and no
/// memory for a cell without hits.
class CellTally : public Tally {
 public:
  /// Starts afresh, with the events [first_event, first_event + voxels) as the voxels 0 and on.
  virtual void begin(std::uint32_t first_event, std::uint32_t voxels) = 0;
  /// By voxel, those of all its cells so far. They last until the next call, or the next hits.
  virtual Column<CellSums> voxel_sums() = 0;

  /// Where the cells go.
  VoxelCells cells;
};

std::unique_ptr<CellTally> make_cell_tally(const std::string& backend, const CellKeys& keys,
                                           const Binning& time);

}  // namespace aktis

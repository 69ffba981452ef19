// Sums hits by cell (voxel, channel and time bin) on the device. This header does not include
// Kokkos.
#pragma once

#include <memory>

#include "backends/maps/make/voxel_cells.hpp"
#include "backends/transport/simulation.hpp"

namespace aktis {

/// Sorts the keys of a batch's hits and reduces each run of equal keys, so it needs no atomics, and
/// no memory for a cell without hits.
class CellTally : public Tally {
 public:
  /// Resets the tally. The events [first_event, first_event + voxels) are the voxels from 0 on.
  virtual void begin(std::uint32_t first_event, std::uint32_t voxels) = 0;
  /// Each voxel's sums over all its cells so far. They are valid until the next call or the next
  /// hits.
  virtual Column<CellSums> voxel_sums() = 0;

  /// Receives the cells, on the host.
  VoxelCells cells;
};

std::unique_ptr<CellTally> make_cell_tally(const std::string& backend, const CellKeys& keys,
                                           const Binning& time);

}  // namespace aktis

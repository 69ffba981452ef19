// Simulates the voxels of a light map.
#pragma once

#include <memory>
#include <vector>

#include "backends/maps/make/cell_tally.hpp"
#include "backends/maps/make/voxel_source.hpp"

namespace aktis {

/// The tally of consecutive voxels.
struct TalliedVoxels {
  CellKeys keys;
  std::uint32_t bins = 0;
  std::vector<std::uint64_t> photons;  ///< by voxel
  VoxelCells cells;
  std::uint64_t imprecise = 0;  ///< voxels that ran out of photons short of the precision
  Totals totals;

  /// The map's rows for the voxels [first_voxel, end_voxel), counted from 0. It needs no device, so
  /// other threads may call it.
  MapRows rows(std::size_t first_voxel, std::size_t end_voxel) const;
  MapRows rows() const { return rows(0, photons.size()); }
};

/// The layout of a map of `scene`. Its speed is that of the median wavelength, in the map's medium
/// or else in the medium at the grid's centre.
MapLayout layout_of(const Scene& scene, const MapSettings& map, Velocity velocity);

/// A placeholder source that spans the grid, so that the world of a Scene with it holds the grid.
Source grid_bounding_source(const VoxelGrid& grid);

/// Simulates blocks of consecutive voxels. A voxel's result depends on the seed and its own number,
/// not on which others run with it.
class Mapper {
 public:
  /// Both arguments must outlive it. The scene's world must enclose `grid_bounding_source`.
  Mapper(Simulation& simulation, const MapSettings& map);

  /// The number of voxels whose first round of photons fills about one launch; at least 1.
  std::uint32_t block() const;
  /// The number of voxels that fill about one launch with all their photons; at least 1.
  std::uint32_t voxels_per_launch() const;

  /// Simulates the voxels [first, first + count), of which there are at most `block()`.
  TalliedVoxels run(std::uint32_t first, std::uint32_t count);

  /// Takes back a result's cells, so that a later one need not touch fresh memory.
  void recycle(VoxelCells cells) { spares_.push_back(std::move(cells)); }

  /// Simulates a point source at the centre of `voxel`. All points use the same random numbers.
  TalliedVoxels run_point(std::uint32_t voxel);

 private:
  TalliedVoxels run_emissions(const std::vector<VoxelEmission>& voxels);

  Simulation* simulation_;
  const MapSettings* map_;
  CellKeys keys_;
  std::unique_ptr<VoxelSource> source_;
  std::unique_ptr<CellTally> tally_;
  std::vector<VoxelCells> spares_;
  /// The voxels that were classified last, which reach some blocks ahead.
  std::uint32_t first_located_ = 0;
  std::vector<VoxelLocation> locations_;
};

}  // namespace aktis

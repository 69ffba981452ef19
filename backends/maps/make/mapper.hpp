// Simulates the voxels of a light map.
#pragma once

#include <memory>
#include <vector>

#include "backends/maps/make/cell_tally.hpp"
#include "backends/maps/make/voxel_source.hpp"

namespace aktis {

/// Consecutive voxels as they were tallied.
struct TalliedVoxels {
  CellKeys keys;
  std::uint32_t bins = 0;
  std::vector<std::uint64_t> photons;  ///< by voxel
  VoxelCells cells;
  std::uint64_t imprecise =
      0;  ///< voxels that ran out of photons before they reached the precision
  Totals totals;

  /// Those of the voxels [first_voxel, end_voxel), counted from 0. It needs no device, so other
  /// threads may call it.
  MapRows rows(std::size_t first_voxel, std::size_t end_voxel) const;
  MapRows rows() const { return rows(0, photons.size()); }
};

/// The speed is that of the median wavelength, in the map's medium or else at the grid's centre.
MapLayout layout_of(const Scene& scene, const MapSettings& map, Velocity velocity);

/// A source for which a Scene's world holds the grid.
Source grid_bounding_source(const VoxelGrid& grid);

/// A scene whose world holds the grid.
Scene make_map_scene(Detector detector, const VoxelGrid& grid, Warnings& warnings,
                     const BvhBuilder& trees = {});

/// A voxel's result depends on the seed and its own number, not on which others run with it.
class Mapper {
 public:
  /// Both must outlive it. The scene is from `make_map_scene`.
  Mapper(Simulation& simulation, const MapSettings& map);

  /// The voxels whose first round fills about one launch; at least 1.
  std::uint32_t block() const;
  /// Those that would with all their photons; at least 1.
  std::uint32_t voxels_per_launch() const;

  /// The voxels [first, first + count), of which there are at most `block()`.
  TalliedVoxels run(std::uint32_t first, std::uint32_t count);

  /// Takes back a result's cells, so that a later one need not touch fresh memory.
  void recycle(VoxelCells cells) { spares_.push_back(std::move(cells)); }

  /// As one voxel, a point at the centre of `voxel`. All points use the same random numbers.
  TalliedVoxels run_point(std::uint32_t voxel);

 private:
  void survey(std::uint32_t first, std::uint32_t count);
  TalliedVoxels run_bursts(const std::vector<VoxelEmission>& voxels);
  std::uint64_t first_round() const;
  Cuts cuts() const;
  std::uint64_t most_surveyed() const;
  /// How many photons a voxel should have in all, after `photons` have given these sums.
  std::uint64_t wanted(std::uint64_t photons, const CellSums& sums) const;

  Simulation* simulation_;
  const MapSettings* map_;
  CellKeys keys_;
  std::unique_ptr<VoxelLight> light_;
  std::unique_ptr<CellTally> tally_;
  std::vector<VoxelCells> spares_;
  /// The latest survey, which reaches some blocks ahead.
  std::uint32_t first_site_ = 0;
  std::vector<VoxelLocation> sites_;
};

}  // namespace aktis

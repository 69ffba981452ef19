// Prepares the photons of voxels, which transport makes. No Kokkos is seen from here.
#pragma once

#include <memory>
#include <vector>

#include "backends/device/device_scene.hpp"
#include "backends/maps/start_region.hpp"
#include "backends/transport/emitter.hpp"
#include "core/model/light_map.hpp"
#include "core/model/results.hpp"

namespace aktis {

/// Where a voxel's photons start. It keeps a millionth of its size from each side, so that a wall
/// on which the grid ends does not count as a face in it.
AKTIS_FUNCTION VoxelBox box_of(const VoxelGrid& grid, std::uint32_t voxel) {
  const Vec3d size = grid.voxel_size();
  return {fma(0x1p-20, size, grid.corner(voxel)), (1 - 0x1p-19) * size};
}

/// How a voxel with a face in it is cut.
struct Cuts {
  std::uint32_t parts = 1;  ///< along each edge; a power of 2
  bool halves = false;      ///< each part with a face is cut in two along each edge
};

class VoxelLight {
 public:
  virtual ~VoxelLight() = default;

  /// The sites of the voxels [first, first + count), which are good until the next survey.
  virtual std::vector<VoxelLocation> survey(std::uint32_t first, std::uint32_t count) = 0;
  /// For use on the host.
  virtual StartView start() const = 0;
  /// The photons [first, first + count), which are all in `bursts`.
  virtual PrimaryBatch emit(Column<VoxelEmission> bursts, std::uint64_t first,
                            std::uint32_t count) = 0;
};

/// The grid must lie in the world.
std::unique_ptr<VoxelLight> make_voxel_light(const DeviceScene& stage, const MapSettings& map,
                                             const Cuts& cuts);

}  // namespace aktis

// Finds where the photons of a map's voxels start; the transport kernel then makes them. This
// header does not include Kokkos.
#pragma once

#include <memory>
#include <vector>

#include "backends/device/memory/device_scene.hpp"
#include "backends/maps/start_region.hpp"
#include "backends/transport/emitter.hpp"
#include "core/model/light_map.hpp"

namespace aktis {

/// The box in which a voxel's photons start. It stays a millionth of the voxel's size away from
/// each side, so that a wall on which the grid ends does not count as a face in it.
AKTIS_FUNCTION VoxelBox box_of(const VoxelGrid& grid, std::uint32_t voxel) {
  const Vec3d size = grid.voxel_size();
  return {fma(0x1p-20, size, grid.corner(voxel)), (1 - 0x1p-19) * size};
}

/// How a voxel that holds a face is divided into sub-voxels.
struct Subdivision {
  std::uint32_t per_edge = 1;  ///< sub-voxels along each edge; a power of 2
  bool has_octants = false;    ///< a sub-voxel with a face is divided again, into octants
};

class VoxelSource {
 public:
  virtual ~VoxelSource() = default;

  /// Classifies the voxels [first, first + count). The results are valid until the next call.
  virtual std::vector<VoxelLocation> classify(std::uint32_t first, std::uint32_t count) = 0;
  /// The region in which photons start, for use on the host.
  virtual StartView start() const = 0;
  /// Prepares the photons [first, first + count), which must all belong to `emissions`.
  virtual PrimaryBatch emit(Column<VoxelEmission> emissions, std::uint64_t first,
                            std::uint32_t count) = 0;
};

/// The grid must lie in the world.
std::unique_ptr<VoxelSource> make_voxel_source(const DeviceScene& device, const MapSettings& map,
                                               const Subdivision& subdivision);

}  // namespace aktis

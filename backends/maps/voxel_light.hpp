// Makes the photons of voxels on the device. No Kokkos is seen from here.
#pragma once

#include <memory>
#include <vector>

#include "backends/emitter.hpp"
#include "backends/stage.hpp"
#include "core/light_map.hpp"
#include "core/results.hpp"

namespace aktis {

struct VoxelBox {
  Vec3d corner, size;

  AKTIS_FUNCTION Vec3d point(const Uniforms& u) const {
    return {std::fma(u.a + 0x1p-25, size.x, corner.x), std::fma(u.b + 0x1p-25, size.y, corner.y),
            std::fma(u.c + 0x1p-25, size.z, corner.z)};
  }
};

/// Where a voxel's photons start. It keeps a millionth of its size from each side, so that a wall
/// on which the grid ends does not count as a face in it.
AKTIS_FUNCTION VoxelBox box_of(const VoxelGrid& grid, std::uint32_t voxel) {
  const Vec3d size = grid.voxel_size();
  return {fma(0x1p-20, size, grid.corner(voxel)), (1 - 0x1p-19) * size};
}

/// What is known of a voxel before its photons are made.
struct Site {
  enum class Kind : std::uint32_t {
    dark,   ///< no photon starts in it
    clear,  ///< it holds no face, so `volume` and `medium` are those of all its photons
    mixed,  ///< its photons are located one by one
  };

  Kind kind = Kind::dark;
  std::uint32_t volume = 0, medium = 0;
  std::uint32_t slot = none;  ///< of a mixed voxel, its place among the survey's mixed ones
};

/// Consecutive photons of one voxel.
struct alignas(16) Burst {
  VoxelBox box;                     ///< a point has no size
  std::uint64_t end = 0;            ///< the number in the run of the next burst's first photon
  std::uint64_t photon_offset = 0;  ///< a photon's id minus its number in the run, modulo 2^64
  Site site;
  std::uint32_t event = 0;
};

class VoxelLight {
 public:
  virtual ~VoxelLight() = default;

  /// The sites of the voxels [first, first + count), which are good until the next survey.
  virtual std::vector<Site> survey(std::uint32_t first, std::uint32_t count) = 0;
  /// The photons [first, first + count), which are all in `bursts`.
  virtual Births emit(Column<Burst> bursts, std::uint64_t first, std::uint32_t count) = 0;
};

/// The grid must lie in the world.
std::unique_ptr<VoxelLight> make_voxel_light(const Stage& stage, const MapSettings& map);

}  // namespace aktis

// Primary photons that start uniformly in the voxels of a light map.
#pragma once

#include "core/base/search.hpp"
#include "core/math/random.hpp"
#include "core/math/vec.hpp"
#include "core/model/process.hpp"

namespace aktis {

struct VoxelBox {
  Vec3d corner, size;

  AKTIS_FUNCTION Vec3d point(const Uniforms& u) const {
    return {std::fma(u.a + 0x1p-25, size.x, corner.x), std::fma(u.b + 0x1p-25, size.y, corner.y),
            std::fma(u.c + 0x1p-25, size.z, corner.z)};
  }
};

/// Which volume and medium a voxel lies in, as far as that is known before its photons are made.
struct VoxelLocation {
  enum class Kind : std::uint32_t {
    dark,   ///< no photon starts in it
    clear,  ///< it holds no face, so `volume` and `medium` are those of all its photons
    mixed,  ///< its photons are located one by one
  };

  Kind kind = Kind::dark;
  std::uint32_t volume = 0, medium = 0;
  std::uint32_t slot = none;  ///< a mixed voxel's index among the mixed ones
};

/// Consecutive photons of one voxel.
struct alignas(16) VoxelEmission {
  VoxelBox box;  ///< a point has no size
  VoxelLocation location;
  std::uint64_t end = 0;            ///< the number in the run of the next record's first photon
  std::uint64_t photon_offset = 0;  ///< a photon's id minus its number in the run, modulo 2^64
  std::uint32_t event = 0;
};

struct alignas(16) StartPoint {
  Vec3d position;
  std::uint32_t volume = 0, medium = 0;
};

/// The voxels of one launch, in device memory. An `index` counts the launch's photons.
struct VoxelEmissions {
  const VoxelEmission* records = nullptr;
  /// A guide table for the search: entry k is the record of the index k << shift, or else the last.
  const std::uint32_t* guide = nullptr;
  const StartPoint* start_points = nullptr;  ///< by index; set only for the photons of mixed voxels
  std::uint64_t first = 0;                   ///< the number in the run of index 0
  std::uint32_t shift = 0;

  AKTIS_FUNCTION const VoxelEmission& of(std::uint32_t index) const {
    const std::uint32_t* near = guide + (index >> shift);
    return records[partition_index(
        near[0], near[1], [&](std::uint32_t k) { return first + index >= records[k].end; })];
  }

  AKTIS_FUNCTION PhotonId id(std::uint32_t index) const {
    const VoxelEmission& voxel = of(index);
    return {first + index + voxel.photon_offset, voxel.event};
  }

  AKTIS_FUNCTION StartPoint start_point(std::uint32_t index, std::uint64_t seed,
                                        const PhotonId& id) const {
    const VoxelEmission& voxel = load(of(index));
    if (voxel.location.kind == VoxelLocation::Kind::mixed) return load(start_points[index]);
    return {voxel.box.point(draw_uniforms(seed, id, 0, 1)), voxel.location.volume,
            voxel.location.medium};
  }
};

}  // namespace aktis

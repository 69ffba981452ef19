// Runs of photons that start all over a box, as those of a map's voxels do. No Kokkos is seen from
// here.
#pragma once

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

/// What is known of a voxel before its photons are made.
struct VoxelLocation {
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
struct alignas(16) VoxelEmission {
  VoxelBox box;  ///< a point has no size
  VoxelLocation site;
  std::uint64_t end = 0;            ///< the number in the run of the next burst's first photon
  std::uint64_t photon_offset = 0;  ///< a photon's id minus its number in the run, modulo 2^64
  std::uint32_t event = 0;
};

struct alignas(16) StartPoint {
  Vec3d position;
  std::uint32_t volume = 0, medium = 0;
};

/// The bursts of one launch, in device memory. An `index` counts the launch's photons.
struct VoxelEmissions {
  const VoxelEmission* records = nullptr;
  /// Entry k is the burst of the index k << shift, or else the last. It leaves little to search.
  const std::uint32_t* guide = nullptr;
  const StartPoint* places = nullptr;  ///< by index; set only for the photons of mixed bursts
  std::uint64_t first = 0;             ///< the number in the run of index 0
  std::uint32_t shift = 0;

  AKTIS_FUNCTION const VoxelEmission& of(std::uint32_t index) const {
    const std::uint32_t* near = guide + (index >> shift);
    std::uint32_t low = near[0];
    AKTIS_NO_UNROLL
    for (std::uint32_t high = near[1]; low < high;) {
      const std::uint32_t middle = (low + high) / 2;
      const bool later = first + index >= records[middle].end;
      low = later ? middle + 1 : low;
      high = later ? high : middle;
    }
    return records[low];
  }

  AKTIS_FUNCTION PhotonId id(std::uint32_t index) const {
    const VoxelEmission& burst = of(index);
    return {first + index + burst.photon_offset, burst.event};
  }

  AKTIS_FUNCTION StartPoint place(std::uint32_t index, std::uint64_t seed,
                                  const PhotonId& id) const {
    const VoxelEmission burst = load(of(index));
    if (burst.site.kind == VoxelLocation::Kind::mixed) return load(places[index]);
    return {burst.box.point(draw_uniforms(seed, id, 0, 1)), burst.site.volume, burst.site.medium};
  }
};

}  // namespace aktis

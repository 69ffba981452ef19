// Regular grids: voxels in space, and the bins of a histogram.
#pragma once

#include <cstdint>

#include "core/math/vec.hpp"

namespace aktis {

/// Voxels are numbered with x slowest and z fastest.
struct VoxelGrid {
  Vec3d lower, upper;  ///< lower < upper on each axis
  Vec3<std::uint32_t> counts{1, 1, 1};

  AKTIS_FUNCTION std::uint32_t voxels() const { return counts.x * counts.y * counts.z; }

  AKTIS_FUNCTION Vec3d voxel_size() const {
    return {(upper.x - lower.x) / counts.x, (upper.y - lower.y) / counts.y,
            (upper.z - lower.z) / counts.z};
  }

  AKTIS_FUNCTION std::uint32_t number(const Vec3<std::uint32_t>& cell) const {
    return (cell.x * counts.y + cell.y) * counts.z + cell.z;
  }

  AKTIS_FUNCTION Vec3<std::uint32_t> cell(std::uint32_t voxel) const {
    return {voxel / counts.z / counts.y, voxel / counts.z % counts.y, voxel % counts.z};
  }

  /// The point that lies `steps` voxels from the lower corner.
  AKTIS_FUNCTION Vec3d at(const Vec3d& steps) const {
    const Vec3d size = voxel_size();
    return {std::fma(steps.x, size.x, lower.x), std::fma(steps.y, size.y, lower.y),
            std::fma(steps.z, size.z, lower.z)};
  }

  AKTIS_FUNCTION Vec3d corner(std::uint32_t voxel) const { return at(cast<double>(cell(voxel))); }

  AKTIS_FUNCTION Vec3d centre(std::uint32_t voxel) const {
    return at(cast<double>(cell(voxel)) + Vec3d{0.5, 0.5, 0.5});
  }
};

/// Equal bins over [lower, upper). With 0 bins, no histogram is filled.
struct Binning {
  double lower = 0, upper = 1;
  std::uint32_t bins = 0;

  AKTIS_FUNCTION double width() const { return (upper - lower) / bins; }
  AKTIS_FUNCTION double centre(std::uint32_t bin) const { return lower + (bin + 0.5) * width(); }

  /// The bin of a value, or `bins` if it lies outside.
  AKTIS_FUNCTION std::uint32_t bin(double value) const {
    const bool within = value >= lower && value < upper;
    if (!within || bins == 0) return bins;
    const auto index = static_cast<std::uint32_t>((value - lower) / width());
    return index < bins ? index : bins - 1;
  }
};

}  // namespace aktis

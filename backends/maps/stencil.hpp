// Interpolation between the voxels of a map.
#pragma once

#include <algorithm>
#include <array>

#include "core/math/voxel_grid.hpp"

namespace aktis {

struct VoxelShare {
  std::uint32_t voxel = 0;
  double weight = 0;
};

/// The voxels that a point is interpolated from. The weights are positive and add up to 1, unless
/// the stencil is empty.
struct Stencil {
  std::array<VoxelShare, 8> shares;
  std::size_t size = 0;

  const VoxelShare* begin() const { return shares.data(); }
  const VoxelShare* end() const { return shares.data() + size; }
};

inline std::uint32_t voxel_at(const VoxelGrid& grid, const Vec3d& point) {
  const Vec3d size = grid.voxel_size();
  const auto along = [&](int axis) {
    return std::min(static_cast<std::uint32_t>((point[axis] - grid.lower[axis]) / size[axis]),
                    grid.counts[axis] - 1);
  };
  return grid.number({along(0), along(1), along(2)});
}

/// Trilinear interpolation between the centres of the voxels for which `usable` holds. It is
/// constant beyond the outermost centres.
template <class Predicate>
Stencil stencil_at(const VoxelGrid& grid, const Vec3d& point, const Predicate& usable) {
  const Vec3d size = grid.voxel_size();
  std::array<std::uint32_t, 3> first{};
  std::array<std::array<double, 2>, 3> weights{};
  for (int axis = 0; axis < 3; ++axis) {
    const double steps = std::clamp((point[axis] - grid.lower[axis]) / size[axis] - 0.5, 0.0,
                                    grid.counts[axis] - 1.0);
    first[axis] = static_cast<std::uint32_t>(steps);
    weights[axis] = {1 - (steps - first[axis]), steps - first[axis]};
  }
  Stencil stencil;
  double total = 0;
  for (std::uint32_t corner = 0; corner < 8; ++corner) {
    const std::uint32_t x = corner >> 2U, y = corner >> 1U & 1U, z = corner & 1U;
    const double weight = weights[0][x] * weights[1][y] * weights[2][z];
    if (weight == 0) continue;
    const std::uint32_t voxel = grid.number({first[0] + x, first[1] + y, first[2] + z});
    if (!usable(voxel)) continue;
    stencil.shares[stencil.size++] = {voxel, weight};
    total += weight;
  }
  for (std::size_t i = 0; i < stencil.size; ++i) stencil.shares[i].weight /= total;
  return stencil;
}

}  // namespace aktis

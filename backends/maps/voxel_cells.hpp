// What a map's hits add up to, on the host. No Kokkos is seen from here.
#pragma once

#include <future>
#include <memory>
#include <vector>

#include "core/results.hpp"
#include "core/voxel_grid.hpp"

namespace aktis {

/// Packs a voxel, a channel and a bin into one word that sorts in that order, with room below for
/// the row of a hit.
struct CellKeys {
  static constexpr std::uint32_t row_bits = 26;

  std::uint32_t channel_bits = 0, bin_bits = 0;

  CellKeys(std::uint32_t channels, const Binning& time) {
    while (std::uint64_t{1} << channel_bits < channels) ++channel_bits;
    while (1U << bin_bits <= time.bins) ++bin_bits;
  }

  /// How many voxels the keys can tell apart.
  std::uint64_t voxels() const {
    return std::uint64_t{1} << (64 - row_bits - channel_bits - bin_bits);
  }

  /// How many bits the keys of this many voxels take; at least 1.
  int bits(std::uint64_t voxels) const {
    int bits = 1;
    while (std::uint64_t{1} << bits < key(voxels, 0, 0)) ++bits;
    return bits;
  }

  AKTIS_FUNCTION std::uint64_t key(std::uint64_t voxel, std::uint32_t channel,
                                   std::uint32_t bin) const {
    return (voxel << channel_bits | channel) << bin_bits | bin;
  }
  /// The voxel and the channel together.
  std::uint64_t entry(std::uint64_t key) const { return key >> bin_bits; }
  std::uint64_t voxel(std::uint64_t key) const { return entry(key) >> channel_bits; }
  std::uint32_t channel(std::uint64_t key) const {
    return static_cast<std::uint32_t>(entry(key) - (voxel(key) << channel_bits));
  }
  std::uint32_t bin(std::uint64_t key) const {
    return static_cast<std::uint32_t>(key - (entry(key) << bin_bits));
  }
};

/// Sums over hits, in Sums::ticks_per_weight. A photon and its secondaries are one trial, so the
/// squares that give a variance take each hit's weight times that of its whole family.
struct CellSums {
  std::uint64_t weight = 0;
  std::uint64_t channel_square = 0;  ///< with the family's hits on the same channel
  std::uint64_t voxel_square = 0;    ///< with those on any channel

  AKTIS_FUNCTION CellSums& operator+=(const CellSums& other) {
    weight += other.weight;
    channel_square += other.channel_square;
    voxel_square += other.voxel_square;
    return *this;
  }
};

struct TallyCell {
  std::uint64_t key = 0;
  CellSums sums;
};

/// The cells of consecutive voxels, which another thread adds up while the device goes on. Copies
/// share their contents, and only the copy that was last added to may be read.
class VoxelCells {
 public:
  struct Voxel {
    std::vector<TallyCell> cells;  ///< those with hits, by ascending key
    CellSums sums;                 ///< of all of them
  };

  /// Makes this many empty voxels, in the memory of the old ones.
  void reset(std::size_t voxels);

  /// Starts to add `more`, which ascend by key, and must last until the returned future is ready.
  std::shared_future<void> add(const CellKeys& keys, Column<TallyCell> more);

  /// Both wait for all that has been added.
  const std::vector<Voxel>& voxels() const;
  std::size_t size() const;

 private:
  void wait() const;

  std::shared_ptr<std::vector<Voxel>> voxels_;
  std::shared_future<void> adding_;
};

}  // namespace aktis

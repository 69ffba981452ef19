// Sums a map's hits by cell (voxel, channel and time bin) on the device, and collects the cells on
// the host. This header does not include Kokkos.
#pragma once

#include <future>
#include <memory>
#include <vector>

#include "backends/transport/simulation.hpp"
#include "core/math/voxel_grid.hpp"

namespace aktis {

/// Packs a voxel, a channel and a bin into one key that sorts in that order. Keys leave `row_bits`
/// bits free for the row of a hit.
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
  std::uint32_t channel(std::uint64_t key) const { return entry(key) % (1ULL << channel_bits); }
  std::uint32_t bin(std::uint64_t key) const { return key % (1ULL << bin_bits); }
};

/// Sums over hits, in IntegerSums::ticks_per_weight. A primary and its secondaries are one trial,
/// so the squares for a variance multiply each hit's weight by that of all hits of the same
/// primary.
struct CellSums {
  std::uint64_t weight = 0;
  std::uint64_t channel_square = 0;  ///< with the primary's hits on the same channel
  std::uint64_t voxel_square = 0;    ///< with the primary's hits on any channel

  AKTIS_FUNCTION CellSums& operator+=(const CellSums& other) {
    weight += other.weight;
    channel_square += other.channel_square;
    voxel_square += other.voxel_square;
    return *this;
  }
  AKTIS_FUNCTION CellSums operator-(const CellSums& other) const {
    return {weight - other.weight, channel_square - other.channel_square,
            voxel_square - other.voxel_square};
  }
};

struct TallyCell {
  std::uint64_t key = 0;
  CellSums sums;
};

/// The non-empty cells of consecutive voxels, which a helper thread collects while the device goes
/// on. Each round (a pass through the voxels) has a list of its own, so collecting is mostly
/// copying.
class VoxelCells {
 public:
  /// Removes all cells, but keeps their memory.
  void clear();
  void begin_round();
  /// Adds `more` to the current round once they are ready. They must ascend by key, and stay valid
  /// until the returned future is ready.
  std::shared_future<void> add(std::shared_future<Column<TallyCell>> more);

  /// The number of cells with the keys [first, end) in all rounds' lists. Like `between`, it waits
  /// for what has been added.
  std::size_t size(std::uint64_t first = 0, std::uint64_t end = UINT64_MAX) const;
  /// The cells with the keys [first, end), summed over the rounds and ascending. The result may
  /// point into `storage`.
  Column<TallyCell> between(std::uint64_t first, std::uint64_t end,
                            std::vector<TallyCell>& storage) const;

 private:
  void wait() const {
    if (adding_.valid()) adding_.get();
  }

  std::vector<std::shared_ptr<std::vector<TallyCell>>> rounds_;
  std::size_t used_ = 0;  ///< the number of lists in use
  std::shared_future<void> adding_;
};

/// Sorts the keys of a batch's hits and reduces each run of equal keys, so it needs no atomics, and
/// no memory for a cell without hits.
class CellTally : public Tally {
 public:
  /// Resets the tally. The events [first_event, first_event + voxels) are the voxels from 0 on.
  virtual void begin(std::uint32_t first_event, std::uint32_t voxels) = 0;
  /// Each voxel's sums over all its cells so far. They are valid until the next call or the next
  /// hits.
  virtual Column<CellSums> voxel_sums() = 0;

  /// Receives the cells, on the host.
  VoxelCells cells;
};

std::unique_ptr<CellTally> make_cell_tally(const std::string& backend, const CellKeys& keys,
                                           const Binning& time);

}  // namespace aktis

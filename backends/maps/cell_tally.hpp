// Adds up hits by voxel, channel and time bin on the device. No Kokkos is seen from here.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "backends/simulation.hpp"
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

/// Both lists ascend by key, and `cells` still does.
inline void add_cells(std::vector<TallyCell>& cells, Column<TallyCell> more) {
  if (more.size == 0) return;
  const auto by_key = [](const TallyCell& a, const TallyCell& b) { return a.key < b.key; };
  const auto shared = std::lower_bound(cells.begin(), cells.end(), more[0], by_key);
  const std::vector<TallyCell> tail(shared, cells.end());
  cells.erase(shared, cells.end());
  const TallyCell* next = more.begin();
  for (TallyCell cell : tail) {
    for (; next != more.end() && next->key < cell.key; ++next) cells.push_back(*next);
    if (next != more.end() && next->key == cell.key) cell.sums += next++->sums;
    cells.push_back(cell);
  }
  cells.insert(cells.end(), next, more.end());
}

/// Sorts a batch's keys and adds up each run of equal ones, so it needs no atomic operation and no
/// memory for a cell without hits.
class CellTally : public Tally {
 public:
  /// Hits of this event go to voxel 0, and so on.
  std::uint32_t first_event = 0;
  /// Those with hits so far, by ascending key.
  std::vector<TallyCell> cells;
};

std::unique_ptr<CellTally> make_cell_tally(const std::string& backend, const CellKeys& keys,
                                           const Binning& time);

}  // namespace aktis

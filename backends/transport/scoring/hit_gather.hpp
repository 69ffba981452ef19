// Turns a batch's hit slots into columns of hits, in the order of their photons.
#pragma once

#include "backends/device/memory/device_table.hpp"
#include "backends/transport/emitter.hpp"
#include "backends/transport/scoring/fate_block.hpp"

namespace aktis {

/// Lists the slots that hold a hit. Each index of a scan is costly, so each takes a whole block.
struct FindHits {
  using value_type = std::uint32_t;

  HitSlots slots;
  std::uint32_t* slot_of_row;

  AKTIS_FUNCTION void operator()(std::uint32_t block, std::uint32_t& row, bool final) const {
    FateBlock::at(slots.fates, slots.count, block).for_each_hit([&](std::uint32_t k) {
      if (final) slot_of_row[row] = block * FateBlock::size + k;
      ++row;
    });
  }
};

/// Gives each column of a hit its value.
struct GatherHits {
  HitSlots slots;
  const std::uint32_t* slot_of_row;
  PrimaryBatch primaries;
  HitTable<PointerColumn> out;

  AKTIS_FUNCTION void operator()(std::uint32_t row) const {
    const std::uint32_t slot = slot_of_row[row];
    AKTIS_ASSERT(slot < slots.count && slots.fates[slot].is(Process::detected));
    const HitSlot hit = slots.hits[slot];
    const Ancestry ancestry = slots.ancestry != nullptr ? slots.ancestry[slot] : Ancestry{slot, 0};
    const PhotonId id = primaries.id(ancestry.primary);
    out.event[row] = id.event;
    out.photon[row] = id.photon;
    out.secondary[row] = ancestry.secondary;
    out.channel[row] = hit.channel;
    out.flags[row] = hit.flags;
    out.time[row] = hit.time;
    out.wavelength[row] = hit.wavelength;
    out.weight[row] = hit.weight;
    out.position[row] = hit.position;
    out.direction[row] = hit.direction;
    if (primaries.tracks != nullptr) out.track[row] = primaries.tracks[ancestry.primary];
  }
};

template <class Space>
class HitColumns {
 public:
  /// Returns the columns in device memory. `rows` is the number of slots that hold a hit.
  Hits gather(const Space& space, const HitSlots& slots, const PrimaryBatch& primaries,
              std::size_t rows) {
    rows_ = rows;
    has_tracks_ = primaries.tracks != nullptr;
    if (rows == 0) return {};
    if (rows > capacity_) capacity_ = rows + rows / 8;
    Kokkos::parallel_scan("aktis::find hits", range_policy(space, FateBlock::count(slots.count)),
                          FindHits{slots, slot_of_row_.reserve(capacity_)});
    Kokkos::parallel_for(
        "aktis::gather hits", range_policy(space, rows),
        GatherHits{slots, slot_of_row_.data(), primaries, table_.reserve(capacity_)});
    space.fence();
    Hits hits = table_.on_device(rows);
    if (!has_tracks_) hits.track = {};
    return hits;
  }

  /// The columns of the last `gather`, on the host.
  Hits download(const Space& space) {
    return table_.download(space, rows_, has_tracks_ ? "" : "track");
  }

 private:
  std::size_t capacity_ = 0, rows_ = 0;
  bool has_tracks_ = false;
  Buffer<std::uint32_t, Space> slot_of_row_{"slot of row"};
  DeviceTable<HitTable, Space> table_;
};

}  // namespace aktis

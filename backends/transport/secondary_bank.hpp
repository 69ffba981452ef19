// The memory for a batch's secondary photons, and the kernels that put their hits in order.
#pragma once

#include <algorithm>
#include <cmath>

#include "backends/device/memory/buffers.hpp"
#include "backends/transport/secondaries.hpp"

namespace aktis {

/// Gives each primary and its descendants consecutive slots.
struct FindFirstSlots {
  using value_type = std::uint32_t;

  const Descendants* descendants;
  std::uint32_t* first_slots;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint32_t& sum, bool final) const {
    if (final) first_slots[i] = sum;
    sum += 1 + descendants[i].count;
  }
};

/// Moves each photon of a launch to its slot.
struct ScatterHits {
  HitSlots from;
  Secondaries secondaries;
  const std::uint32_t* first_slots;
  FateRecord* fates;
  HitSlot* hits;
  Ancestry* ancestry;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const FateRecord fate = from.fates[i];
    const Ancestry own = secondaries.ancestry_of(i);
    const std::uint32_t slot = first_slots[own.primary] + own.secondary;
    fates[slot] = fate;
    if (!fate.is(Process::detected)) return;
    hits[slot] = from.hits[i];
    ancestry[slot] = own;
  }
};

template <class Space>
class SecondaryBank {
 public:
  /// `limit` is the number of secondaries that the device has memory for.
  explicit SecondaryBank(std::uint64_t limit)
      : limit_(static_cast<double>(std::max<std::uint64_t>(limit, Descendants::max_count))) {}

  /// Empty stacks for a launch of `primaries`.
  Secondaries begin_launch(const Space& space, std::uint32_t primaries) {
    constexpr double least = 1 << 12;
    const double room = std::min(std::ceil(std::max(share_ * primaries, least)), limit_);
    const auto capacity = static_cast<std::uint32_t>(room);
    secondaries_ = {descendants_.reserve(primaries), sources_.reserve(capacity),
                    ancestry_.reserve(capacity), primaries, capacity};
    descendants_.zero(space, primaries);
    return secondaries_;
  }

  /// Makes more room after a launch that had too little. False if it had all that there is.
  bool grow() {
    if (secondaries_.capacity >= limit_) return false;
    share_ = 4. * secondaries_.capacity / secondaries_.primaries;
    return true;
  }

  /// Keeps the room of later launches near what a finished one has needed.
  void note_use(std::uint64_t secondaries) {
    const double bound = 2 * (static_cast<double>(secondaries) + 1) / secondaries_.primaries;
    share_ = std::min(share_, std::max(bound, first_share));
  }

  /// The slots of the launch, in the order of primary and secondary.
  HitSlots in_order(const Space& space, const HitSlots& launch) {
    const std::uint32_t primaries = secondaries_.primaries, all = launch.count;
    Kokkos::parallel_scan("aktis::find first slots", range_policy(space, primaries),
                          FindFirstSlots{descendants_.data(), first_slots_.reserve(primaries)});
    Kokkos::parallel_for("aktis::scatter hits", range_policy(space, all),
                         ScatterHits{launch, secondaries_, first_slots_.data(), fates_.reserve(all),
                                     hits_.reserve(all), ordered_ancestry_.reserve(all)});
    return {fates_.data(), hits_.data(), ordered_ancestry_.data(), all};
  }

 private:
  static constexpr double first_share = 0.25;

  double limit_;
  double share_ = first_share;  ///< the room for each primary
  Secondaries secondaries_;
  Buffer<Descendants, Space> descendants_{"descendants"};
  Buffer<SecondarySource, Space> sources_{"secondary sources"};
  Buffer<Ancestry, Space> ancestry_{"ancestry"}, ordered_ancestry_{"ordered ancestry"};
  Buffer<std::uint32_t, Space> first_slots_{"first slots"};
  Buffer<FateRecord, Space> fates_{"ordered fates"};
  Buffer<HitSlot, Space> hits_{"ordered hits"};
};

}  // namespace aktis

// Secondaries. A photon from which several come out ends its launch as a Litter, and its offspring
// are the next launch, or generation. Scans number them, so their ids do not depend on the order of
// threads or on the batch. The first of each litter keeps its parent's id.
#pragma once

#include "backends/transport/scoring/hit_gather.hpp"

namespace aktis {

struct alignas(16) SecondarySource {
  Photon photon;  ///< as it was absorbed
  float weight;
  std::uint32_t offspring, shifter;
  Ancestry kin;
};

/// The photons of a launch, where it is not the first.
struct Generation {
  const SecondarySource* parents = nullptr;
  const std::uint32_t* parent = nullptr;  ///< of each photon; null in the first generation
  const Ancestry* kin = nullptr;
};

/// Packs a launch's litters, and notes where each one's offspring start. The running sum has the
/// litters in its upper half and the offspring, at most 2^32 - 1 of them, in its lower.
struct PackLitters {
  using value_type = std::uint64_t;

  const FateRecord* endings;
  const SecondarySource* slots;
  SecondarySource* litters;
  std::uint32_t* starts;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint64_t& sum, bool final) const {
    if (!endings[i].is(Process::emitted)) return;
    if (final) {
      litters[sum >> 32U] = slots[i];
      starts[sum >> 32U] = static_cast<std::uint32_t>(sum);
    }
    sum += (std::uint64_t{1} << 32U) + slots[i].offspring;
  }
};

struct CountOffspring {
  using value_type = std::uint64_t[];
  using size_type = std::uint32_t;
  size_type value_count = 2;

  const FateRecord* endings;
  const SecondarySource* slots;

  AKTIS_FUNCTION void operator()(std::uint32_t i, value_type litters_and_offspring) const {
    if (!endings[i].is(Process::emitted)) return;
    litters_and_offspring[0] += 1;
    litters_and_offspring[1] += slots[i].offspring;
  }
};

/// Litters are in the order of their primaries. A primary's new secondaries are numbered on from
/// those that it has.
struct NameOffspring {
  const SecondarySource* litters;
  const std::uint32_t* starts;
  const std::uint32_t* secondaries;  ///< by primary
  std::uint32_t* parent;
  Ancestry* kin;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const SecondarySource& litter = litters[i];
    std::uint32_t eldest = 0;
    for (std::uint32_t last = i; eldest < last;) {
      const std::uint32_t middle = (eldest + last) / 2;
      if (litters[middle].kin.primary < litter.kin.primary) {
        eldest = middle + 1;
      } else {
        last = middle;
      }
    }
    const std::uint32_t before =
        secondaries[litter.kin.primary] + (starts[i] - starts[eldest]) - (i - eldest);
    for (std::uint32_t k = 0; k < litter.offspring; ++k) {
      parent[starts[i] + k] = i;
      kin[starts[i] + k] = {litter.kin.primary, k == 0 ? litter.kin.secondary : before + k};
    }
  }
};

struct CountSecondaries {
  const SecondarySource* litters;
  std::uint32_t* secondaries;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    Kokkos::atomic_fetch_add(&secondaries[litters[i].kin.primary], litters[i].offspring - 1);
  }
};

/// Gives each primary and its secondaries consecutive slots.
struct FirstSlots {
  using value_type = std::uint32_t;

  const std::uint32_t* secondaries;
  std::uint32_t* first_slots;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint32_t& sum, bool final) const {
    if (final) first_slots[i] = sum;
    sum += 1 + secondaries[i];
  }
};

/// Moves the photons that met their fate in one generation to those slots.
struct SortHits {
  HitSlots from;
  const std::uint32_t* first_slots;
  FateRecord* endings;
  Hit* hits;
  Ancestry* kin;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const FateRecord ending = from.endings[i];
    if (ending.is(Process::emitted)) return;
    const Ancestry own = from.kin != nullptr ? from.kin[i] : Ancestry{i, 0};
    const std::uint32_t slot = first_slots[own.primary] + own.secondary;
    endings[slot] = ending;
    if (!ending.is(Process::detected)) return;
    hits[slot] = from.hits[i];
    kin[slot] = own;
  }
};

template <class Space>
class SecondaryBank {
 public:
  void begin(const Space& space, std::uint32_t primaries) {
    primaries_ = primaries;
    secondary_count_ = 0;
    secondaries_.reserve(primaries);
    secondaries_.zero(space, primaries);
  }

  /// Where a launch writes its litters.
  SecondarySource* litter_slots(std::uint32_t photons) { return slots_.reserve(photons); }

  /// The size of the generation that follows a launch.
  std::uint64_t count_offspring(const Space& space, const HitSlots& launch) {
    std::uint64_t counts[2] = {};
    Kokkos::parallel_reduce("aktis::count offspring", range_policy(space, launch.count),
                            CountOffspring{2, launch.endings, slots_.data()}, HostWords(counts, 2));
    space.fence();
    litter_count_ = static_cast<std::uint32_t>(counts[0]);
    offspring_ = counts[1];
    return offspring_;
  }

  /// That generation. `kin` has room for it.
  Generation breed(const Space& space, const HitSlots& launch, Ancestry* kin) {
    const std::uint32_t n = litter_count_;
    Kokkos::parallel_scan(
        "aktis::pack litters", range_policy(space, launch.count),
        PackLitters{launch.endings, slots_.data(), litters_.reserve(n), starts_.reserve(n)});
    Kokkos::parallel_for("aktis::name offspring", range_policy(space, n),
                         NameOffspring{litters_.data(), starts_.data(), secondaries_.data(),
                                       parent_.reserve(offspring_), kin});
    Kokkos::parallel_for("aktis::count secondaries", range_policy(space, n),
                         CountSecondaries{litters_.data(), secondaries_.data()});
    space.fence();
    secondary_count_ += static_cast<std::uint32_t>(offspring_) - n;
    return {litters_.data(), parent_.data(), kin};
  }

  std::uint32_t secondaries() const { return secondary_count_; }

  /// The slots of all generations, by primary and secondary.
  HitSlots sort(const Space& space, const std::vector<HitSlots>& generations) {
    const std::uint32_t all = primaries_ + secondary_count_;
    Kokkos::parallel_scan("aktis::first slots", range_policy(space, primaries_),
                          FirstSlots{secondaries_.data(), first_slots_.reserve(primaries_)});
    for (const HitSlots& from : generations) {
      Kokkos::parallel_for("aktis::sort hits", range_policy(space, from.count),
                           SortHits{from, first_slots_.data(), endings_.reserve(all),
                                    hits_.reserve(all), kin_.reserve(all)});
    }
    return {endings_.data(), hits_.data(), kin_.data(), all};
  }

 private:
  std::uint32_t primaries_ = 0, secondary_count_ = 0, litter_count_ = 0;
  std::uint64_t offspring_ = 0;
  Buffer<SecondarySource, Space> slots_{"litter slots"}, litters_{"litters"};
  Buffer<std::uint32_t, Space> starts_{"litter starts"}, parent_{"parents"};
  Buffer<std::uint32_t, Space> secondaries_{"secondaries"}, first_slots_{"first slots"};
  Buffer<FateRecord, Space> endings_{"sorted endings"};
  Buffer<Hit, Space> hits_{"sorted hits"};
  Buffer<Ancestry, Space> kin_{"sorted kin"};
};

}  // namespace aktis

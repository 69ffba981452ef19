// Secondary photons. A photon for which a wavelength shifter emits several ends its launch as a
// SecondarySource, and all secondaries of that launch are the next launch, or generation. Scans
// number them, so their ids depend neither on the order of threads nor on the batch. The first
// secondary of each source keeps its parent's id.
#pragma once

#include <vector>

#include "backends/device/memory/buffers.hpp"
#include "backends/transport/scoring/transport_output.hpp"
#include "core/base/search.hpp"

namespace aktis {

struct alignas(16) SecondarySource {
  Photon photon;  ///< the parent, as it was absorbed
  float weight;
  std::uint32_t secondaries, shifter;
  Ancestry ancestry;
};

/// The secondaries that a launch transports. All pointers are null in a launch of primaries.
struct Generation {
  const SecondarySource* sources = nullptr;
  const std::uint32_t* source_of_photon = nullptr;
  const Ancestry* ancestry = nullptr;
};

/// Compacts a launch's sources, and finds the index of each one's first secondary. The running sum
/// counts the sources in its upper half, and the secondaries, at most 2^32 - 1, in its lower.
struct CompactSources {
  using value_type = std::uint64_t;

  const FateRecord* fates;
  const SecondarySource* slots;
  SecondarySource* sources;
  std::uint32_t* offsets;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint64_t& sum, bool final) const {
    if (!fates[i].is(Process::emitted)) return;
    if (final) {
      sources[sum >> 32U] = slots[i];
      offsets[sum >> 32U] = static_cast<std::uint32_t>(sum);
    }
    sum += (std::uint64_t{1} << 32U) + slots[i].secondaries;
  }
};

struct CountSources {
  using value_type = std::uint64_t[];
  using size_type = std::uint32_t;
  size_type value_count = 2;

  const FateRecord* fates;
  const SecondarySource* slots;

  AKTIS_FUNCTION void operator()(std::uint32_t i, value_type sources_and_secondaries) const {
    if (!fates[i].is(Process::emitted)) return;
    sources_and_secondaries[0] += 1;
    sources_and_secondaries[1] += slots[i].secondaries;
  }
};

/// Gives the secondaries of each source their ancestry. A primary's new descendants are numbered on
/// from those that it has. The sources are in the order of their primaries.
struct NumberSecondaries {
  const SecondarySource* sources;
  const std::uint32_t* offsets;
  const std::uint32_t* descendants;  ///< by primary, from earlier generations
  std::uint32_t* source_of_photon;
  Ancestry* ancestry;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const Ancestry parent = sources[i].ancestry;
    AKTIS_EXPECT(i == 0 || sources[i - 1].ancestry.primary <= parent.primary);
    const std::uint32_t first = partition_index(
        0U, i, [&](std::uint32_t k) { return sources[k].ancestry.primary < parent.primary; });
    const std::uint32_t before =
        descendants[parent.primary] + (offsets[i] - offsets[first]) - (i - first);
    for (std::uint32_t k = 0; k < sources[i].secondaries; ++k) {
      source_of_photon[offsets[i] + k] = i;
      ancestry[offsets[i] + k] = {parent.primary, k == 0 ? parent.secondary : before + k};
    }
  }
};

struct CountDescendants {
  const SecondarySource* sources;
  std::uint32_t* descendants;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    Kokkos::atomic_fetch_add(&descendants[sources[i].ancestry.primary], sources[i].secondaries - 1);
  }
};

/// Gives each primary and its descendants consecutive slots.
struct FindFirstSlots {
  using value_type = std::uint32_t;

  const std::uint32_t* descendants;
  std::uint32_t* first_slots;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint32_t& sum, bool final) const {
    if (final) first_slots[i] = sum;
    sum += 1 + descendants[i];
  }
};

/// Moves the photons that met their fate in one generation to their slots in the whole batch.
struct ScatterHits {
  HitSlots from;
  const std::uint32_t* first_slots;
  FateRecord* fates;
  HitSlot* hits;
  Ancestry* ancestry;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const FateRecord fate = from.fates[i];
    if (fate.is(Process::emitted)) return;
    const Ancestry own = from.ancestry != nullptr ? from.ancestry[i] : Ancestry{i, 0};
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
  void begin_batch(const Space& space, std::uint32_t primaries) {
    primaries_ = primaries;
    descendant_count_ = 0;
    descendants_.reserve(primaries);
    descendants_.zero(space, primaries);
  }

  /// Where a launch of `photons` writes its sources, each in the slot of its photon.
  SecondarySource* source_slots(std::uint32_t photons) { return slots_.reserve(photons); }

  /// The size of the generation that follows a launch.
  std::uint64_t count_secondaries(const Space& space, const HitSlots& launch) {
    std::uint64_t counts[2] = {};
    Kokkos::parallel_reduce("aktis::count secondaries", range_policy(space, launch.count),
                            CountSources{2, launch.fates, slots_.data()}, HostWords(counts, 2));
    space.fence();
    source_count_ = static_cast<std::uint32_t>(counts[0]);
    return secondary_count_ = counts[1];
  }

  /// The generation that count_secondaries has just counted. `ancestry` has room for it.
  Generation next_generation(const Space& space, const HitSlots& launch, Ancestry* ancestry) {
    const std::uint32_t n = source_count_;
    Kokkos::parallel_scan(
        "aktis::compact sources", range_policy(space, launch.count),
        CompactSources{launch.fates, slots_.data(), sources_.reserve(n), offsets_.reserve(n)});
    Kokkos::parallel_for("aktis::number secondaries", range_policy(space, n),
                         NumberSecondaries{sources_.data(), offsets_.data(), descendants_.data(),
                                           source_of_photon_.reserve(secondary_count_), ancestry});
    Kokkos::parallel_for("aktis::count descendants", range_policy(space, n),
                         CountDescendants{sources_.data(), descendants_.data()});
    space.fence();
    descendant_count_ += static_cast<std::uint32_t>(secondary_count_) - n;
    return {sources_.data(), source_of_photon_.data(), ancestry};
  }

  /// The photons that the batch has beyond its primaries.
  std::uint32_t descendants() const { return descendant_count_; }

  /// The slots of all generations, in the order of primary and secondary.
  HitSlots merge(const Space& space, const std::vector<HitSlots>& generations) {
    const std::uint32_t all = primaries_ + descendant_count_;
    Kokkos::parallel_scan("aktis::find first slots", range_policy(space, primaries_),
                          FindFirstSlots{descendants_.data(), first_slots_.reserve(primaries_)});
    for (const HitSlots& from : generations) {
      Kokkos::parallel_for("aktis::scatter hits", range_policy(space, from.count),
                           ScatterHits{from, first_slots_.data(), fates_.reserve(all),
                                       hits_.reserve(all), ancestry_.reserve(all)});
    }
    return {fates_.data(), hits_.data(), ancestry_.data(), all};
  }

 private:
  std::uint32_t primaries_ = 0, descendant_count_ = 0, source_count_ = 0;
  std::uint64_t secondary_count_ = 0;
  Buffer<SecondarySource, Space> slots_{"source slots"}, sources_{"secondary sources"};
  Buffer<std::uint32_t, Space> offsets_{"source offsets"}, source_of_photon_{"source of photon"};
  Buffer<std::uint32_t, Space> descendants_{"descendants"}, first_slots_{"first slots"};
  Buffer<FateRecord, Space> fates_{"merged fates"};
  Buffer<HitSlot, Space> hits_{"merged hits"};
  Buffer<Ancestry, Space> ancestry_{"merged ancestry"};
};

}  // namespace aktis

// What the transport kernel writes of every photon, with or without scorers: its fate, its hit, and
// its terms of the digest and of the count of steps.
#pragma once

#include <Kokkos_Core.hpp>

#include "backends/transport/long_history_limit.hpp"
#include "backends/transport/scoring/scorer.hpp"
#include "core/base/assert.hpp"
#include "core/physics/photon.hpp"

namespace aktis {

/// The part of a hit that is known only when the photon is detected.
struct alignas(16) HitSlot {
  double time;
  Vec3f position, direction;
  float wavelength;
  std::uint32_t flags, channel;
  float weight;  ///< also holds the weight of a photon in flight
};

/// How a photon left its launch, and the counter of the channel, material or surface that took it.
struct FateRecord {
  static constexpr std::uint32_t no_counter = none >> 3U;

  std::uint32_t process : 3;  ///< a fate
  std::uint32_t counter : 29;

  AKTIS_FUNCTION static FateRecord without_fate() {
    return {static_cast<std::uint32_t>(Process::emitted), 0};
  }

  AKTIS_FUNCTION bool is(Process other) const { return process == static_cast<unsigned>(other); }
};

/// Numbers the counters: those of the channels, the materials, the surfaces, and bare faces.
struct CounterLayout {
  std::uint32_t first_material = 0, first_surface = 0, bare_face = 0;

  AKTIS_FUNCTION FateRecord record(const PhotonState& state, std::uint32_t surface,
                                   std::uint32_t channel) const {
    AKTIS_EXPECT(is_fate(state.process));
    AKTIS_EXPECT(state.process != Process::detected || channel < first_material);
    std::uint32_t counter = FateRecord::no_counter;
    if (state.process == Process::detected) counter = channel;
    if (state.process == Process::bulk_absorbed) counter = first_material + state.material;
    if (state.process == Process::surface_absorbed) {
      counter = surface == none ? bare_face : first_surface + surface;
    }
    AKTIS_ENSURE(counter == FateRecord::no_counter || counter <= bare_face);
    return {static_cast<std::uint32_t>(state.process), counter};
  }
};

/// One thread's share of a launch's totals.
struct ThreadSums {
  std::uint64_t digest, steps;
};

/// The words that all threads of a launch share.
struct LaunchCounters {
  std::uint32_t next_photon = 0;
  std::uint32_t first_lost = none, first_step_limit = none;
  std::uint32_t robust_rounds = 0;  ///< see PhotonPool::plan_robust_round
  std::uint32_t long_histories = 0;
  std::uint32_t abandoned = 0;            ///< 1 once there are too many long histories
  std::uint32_t endless_secondaries = 0;  ///< 1 once a primary has too many descendants
  std::uint64_t secondaries = 0;          ///< beyond the primaries, even if they had no room
};

/// The fates and hits of a launch, with a slot for each photon.
struct HitSlots {
  const FateRecord* fates;
  const HitSlot* hits;
  const Ancestry* ancestry;  ///< null if each slot holds the primary of its own number
  std::uint32_t count;
};

/// Each photon of a launch has a slot of its own for a fate and a hit, so that threads do not
/// contend for one, and the hits come out in order.
struct TransportOutput {
  CounterLayout layout;
  LaunchCounters* counters = nullptr;
  LongHistoryLimit long_histories{};
  ThreadSums* thread_sums = nullptr;
  HitSlot* hits = nullptr;
  FateRecord* fates = nullptr;

  /// Counts a long history, and tells whether the launch of `photons` is abandoned. An abandoned
  /// launch starts no more photons, and its results are not used.
  AKTIS_FUNCTION bool is_abandoned(std::uint32_t steps, std::uint32_t photons) const {
    AKTIS_EXPECT(steps % LongHistoryLimit::interval == 0);
    if (steps == long_histories.steps) {
      const std::uint32_t count = Kokkos::atomic_fetch_add(&counters->long_histories, 1U) + 1;
      const std::uint64_t started =
          min(Kokkos::atomic_fetch_add(&counters->next_photon, 0U), photons) +
          Kokkos::atomic_fetch_add(&counters->secondaries, std::uint64_t{0});
      if (static_cast<float>(count) >
          long_histories.count + long_histories.share * static_cast<float>(started)) {
        Kokkos::atomic_fetch_max(&counters->abandoned, 1U);
        Kokkos::atomic_fetch_max(&counters->next_photon, photons);
      }
    }
    return Kokkos::atomic_fetch_add(&counters->abandoned, 0U) != 0;
  }

  /// Stores the end of the launch's photon number `index`.
  AKTIS_FUNCTION void store_fate(std::uint32_t index, const ScoredPhoton& photon,
                                 const FateRecord& fate, ThreadSums& sums) const {
    const PhotonState& state = photon.state;
    sums.digest += photon_hash(photon.id, state, photon.weight);
    sums.steps += state.steps;
    fates[index] = fate;
    if (state.process == Process::detected) {
      // A detected photon's counter is its channel.
      hits[index] = {state.time,      cast<float>(state.position),
                     state.direction, state.wavelength,
                     state.flags,     fate.counter,
                     photon.weight};
    } else if (state.process >= Process::step_limit) {
      const bool lost = state.process == Process::lost;
      Kokkos::atomic_fetch_min(lost ? &counters->first_lost : &counters->first_step_limit,
                               photon.ancestry.primary);
    }
  }
};

}  // namespace aktis

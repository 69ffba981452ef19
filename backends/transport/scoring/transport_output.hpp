// Where the transport kernel writes down what became of photons.
#pragma once

#include <Kokkos_Core.hpp>

#include "backends/transport/trapped_light.hpp"
#include "core/physics/photon.hpp"

namespace aktis {

struct alignas(16) Hit {
  double time;
  Vec3f position, direction;
  float wavelength;
  std::uint32_t flags, channel;
  float weight;  ///< also while its photon is in flight
};

/// How a photon left its launch, and the counter of the channel, material or surface that took it.
struct FateRecord {
  static constexpr std::uint32_t no_counter = none >> 3U;

  /// A fate, or `emitted` for a photon that goes on as several in the next generation.
  std::uint32_t process : 3;
  std::uint32_t counter : 29;

  AKTIS_FUNCTION bool is(Process other) const { return process == static_cast<unsigned>(other); }
};

/// The counters are those of the channels, the materials, the surfaces and bare faces, in turn.
struct CounterLayout {
  std::uint32_t first_material = 0, first_surface = 0, bare_face = 0;

  AKTIS_FUNCTION FateRecord ending(const PhotonState& state, std::uint32_t surface,
                                   std::uint32_t channel) const {
    std::uint32_t counter = FateRecord::no_counter;
    if (state.process == Process::detected) counter = channel;
    if (state.process == Process::bulk_absorbed) counter = first_material + state.material;
    if (state.process == Process::surface_absorbed) {
      counter = surface == none ? bare_face : first_surface + surface;
    }
    return {static_cast<std::uint32_t>(state.process), counter};
  }
};

/// One thread's share of a launch's totals.
struct ThreadTally {
  std::uint64_t digest, steps;
};

struct Counters {
  std::uint32_t next_photon = 0;
  std::uint32_t first_lost = none, first_step_limit = none;
  std::uint32_t long_histories = 0;
  std::uint32_t abandoned = 0;  ///< 1 once there are too many long histories
};

/// Photons are numbered within their launch. Each has a slot of its own for a hit, so that threads
/// do not contend for one, and the hits come out in order.
struct TransportOutput {
  CounterLayout layout;
  Counters* counters = nullptr;
  ThreadTally* tallies = nullptr;
  Hit* hits = nullptr;
  FateRecord* endings = nullptr;
  PhotonState *initial = nullptr, *final = nullptr;
  PhotonState* points = nullptr;  ///< null without tracks
  const std::uint32_t* first_point = nullptr;
  LongHistoryLimit long_histories{};

  /// For a photon whose `steps` are a multiple of the limit's interval, in a launch of `photons`.
  /// An abandoned launch starts no more photons, and its results are not used.
  AKTIS_FUNCTION bool is_abandoned(std::uint32_t steps, std::uint32_t photons) const {
    if (steps == long_histories.steps) {
      const std::uint32_t count = Kokkos::atomic_fetch_add(&counters->long_histories, 1U) + 1;
      const std::uint32_t started =
          min(Kokkos::atomic_fetch_add(&counters->next_photon, 0U), photons);
      if (static_cast<float>(count) >
          long_histories.count + long_histories.share * static_cast<float>(started)) {
        Kokkos::atomic_fetch_max(&counters->abandoned, 1U);
        Kokkos::atomic_fetch_max(&counters->next_photon, photons);
      }
    }
    return Kokkos::atomic_fetch_add(&counters->abandoned, 0U) != 0;
  }

  AKTIS_FUNCTION void record(std::uint32_t primary, const PhotonState& state) const {
    if (state.process == Process::emitted) initial[primary] = state;
    if (is_fate(state.process)) final[primary] = state;
    if (points != nullptr) points[first_point[primary] + state.steps] = state;
  }

  AKTIS_FUNCTION void close(std::uint32_t index, std::uint32_t primary, const PhotonId& id,
                            const PhotonState& state, float weight, const FateRecord& ending,
                            ThreadTally& tally) const {
    tally.digest += photon_hash(id, state, weight);
    tally.steps += state.steps;
    endings[index] = ending;
    if (state.process == Process::detected) {
      hits[index] = {state.time,      cast<float>(state.position),
                     state.direction, state.wavelength,
                     state.flags,     ending.counter,
                     weight};
    } else if (state.process >= Process::step_limit) {
      const bool lost = state.process == Process::lost;
      Kokkos::atomic_fetch_min(lost ? &counters->first_lost : &counters->first_step_limit, primary);
    }
  }
};

}  // namespace aktis

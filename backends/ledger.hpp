// Where the transport kernel writes down what became of photons.
#pragma once

#include <Kokkos_Core.hpp>

#include "core/photon.hpp"

namespace aktis {

struct alignas(16) Hit {
  double time;
  Vec3f position, direction;
  float wavelength;
  std::uint32_t flags, channel;
};

/// One thread's share of a batch's totals.
struct ThreadTally {
  std::uint64_t digest, steps;
  std::uint32_t fates[fate_count];
};

struct Counters {
  std::uint32_t next_photon = 0;
  std::uint32_t first_lost = none, first_step_limit = none;
};

/// Photons are numbered within their batch. Each has a slot of its own for a hit, so that threads
/// do not contend for one, and the hits come out in order.
struct Ledger {
  Counters* counters = nullptr;
  ThreadTally* tallies = nullptr;
  Hit* hits = nullptr;
  std::uint8_t* detected = nullptr;
  PhotonState *initial = nullptr, *final = nullptr;
  PhotonState* points = nullptr;  ///< null without tracks
  const std::uint32_t* first_point = nullptr;

  AKTIS_FUNCTION void record(std::uint32_t index, const PhotonState& state) const {
    if (state.process == Process::emitted) initial[index] = state;
    if (is_fate(state.process)) final[index] = state;
    if (points != nullptr) points[first_point[index] + state.steps] = state;
  }

  AKTIS_FUNCTION void close(std::uint32_t index, const PhotonId& id, const PhotonState& state,
                            std::uint32_t channel, ThreadTally& tally) const {
    tally.digest += fingerprint(id, state);
    tally.steps += state.steps;
    ++tally.fates[static_cast<int>(state.process)];
    if (state.process == Process::detected) {
      hits[index] = {state.time,      cast<float>(state.position),
                     state.direction, state.wavelength,
                     state.flags,     channel};
      detected[index] = 1;
    } else if (state.process >= Process::step_limit) {
      const bool lost = state.process == Process::lost;
      Kokkos::atomic_fetch_min(lost ? &counters->first_lost : &counters->first_step_limit, index);
    }
  }
};

}  // namespace aktis

// Replays one photon of a run, step by step.
#pragma once

#include "drivers/app/loaded_detector.hpp"

namespace aktis::app {

struct Trace {
  PhotonId id;
  std::vector<PhotonState> states;  ///< at emission, and after each step
  std::uint64_t secondaries = 0;    ///< their steps are not among the states
};

/// `photon` counts within `event`. Throws ArgumentError if the run has no such photon.
Trace trace(LoadedDetector& detector, const Config& config, std::uint64_t event,
            std::uint64_t photon, Warnings& warnings);

/// A table of the steps, and the photon's fate.
std::string trace_text(const Trace& trace, const Scene& scene);

/// "photon 7 of event 0"
std::string photon_text(const PhotonId& id);

inline const char* process_name(const PhotonState& state) {
  return process_names[static_cast<int>(state.process)];
}

}  // namespace aktis::app

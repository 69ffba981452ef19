// Reconstructs the position, time and brightness of a flash in each observed event.
#pragma once

#include "drivers/app/loaded_detector.hpp"
#include "drivers/app/maps/compatibility.hpp"
#include "drivers/app/reconstruction/fitter.hpp"

namespace aktis::app {

struct FitRequest {
  /// Without one, the points of the config's "map" are simulated as the search comes near them.
  MemoryMap* map = nullptr;
  Mismatches accepted;
  /// Gives the events, for a detector with this many channels.
  std::function<std::vector<ObservedEvent>(std::uint32_t channels)> observed;
  Progress progress = [](std::uint64_t, std::uint64_t) {};  ///< in events
};

struct Fits {
  std::vector<Fit> rows;  ///< of the events that have a signal above its threshold
  bool timed = false;
  std::string failure;  ///< if too many of the simulated photons were lost
  std::uint64_t simulated_photons = 0;
  double seconds = 0;
};

/// With a map it needs no device. Throws MismatchError for a mismatch that is not accepted.
Fits fit(LoadedDetector& detector, const FitRequest& request, Warnings& warnings);

}  // namespace aktis::app

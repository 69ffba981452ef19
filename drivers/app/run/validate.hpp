// Compares a backend with Serial, photon by photon.
#pragma once

#include "drivers/app/loaded_detector.hpp"
#include "drivers/app/run/difference.hpp"

namespace aktis::app {

struct Validation {
  std::string backend, device;
  std::uint64_t equal_photons = 0;  ///< before the first that differs
  std::optional<Difference> difference;
  PhotonId differing_photon{};
  /// Set only if the run has a readout, and all its photons agree.
  std::optional<bool> equal_readout{};

  bool is_equal() const { return !difference && equal_readout.value_or(true); }
};

/// Serial runs with another batch size, so even a detector on Serial is tested for something.
Validation validate(LoadedDetector& detector, const Progress& progress, Warnings& warnings);

}  // namespace aktis::app

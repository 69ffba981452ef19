// Runs one GDML config in Aktis and in Geant4, and compares the results statistically.
#pragma once

#include "drivers/app/loaded_detector.hpp"
#include "drivers/geant4/compare/comparison.hpp"

namespace aktis::app {

struct CompareRequest {
  std::string config_file;
  std::vector<std::string> overrides;  ///< each POINTER=JSON
  std::optional<std::string> backend;
  std::optional<int> device;
  std::uint64_t geant4_photons = 200'000;  ///< the most that Geant4 follows; at least 1
  Progress progress{};                     ///< in photons: through Aktis's, and then Geant4's
};

/// It loads the detector itself, since Geant4 must read the GDML first. Throws InputError in a
/// build without Geant4.
compare::Report compare_with_geant4(const CompareRequest& request, Warnings& warnings);

}  // namespace aktis::app

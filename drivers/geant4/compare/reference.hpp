// The reference side of a comparison: tracks given photons with Geant4's optical processes.
#pragma once

#include <vector>

#include "drivers/geant4/compare/fate_counts.hpp"
#include "drivers/geant4/run_manager.hpp"

namespace aktis::compare {

/// Adds the photons, and the CPU time that they took, to `counts`.
void track_in_geant4(geant4::RunManager& run_manager, const std::vector<PhotonState>& photons,
                     std::uint32_t max_steps, FateCounts& counts, Warnings& warnings);

}  // namespace aktis::compare

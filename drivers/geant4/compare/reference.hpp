// Follows given photons with Geant4's optical processes.
#pragma once

#include <vector>

#include "drivers/geant4/compare/census.hpp"
#include "drivers/geant4/laboratory.hpp"

namespace aktis::compare {

/// Adds the photons, and the CPU time that they took, to `census`.
void follow_in_geant4(geant4::Laboratory& laboratory, const std::vector<PhotonState>& photons,
                      std::uint32_t max_steps, Census& census, Warnings& warnings);

}  // namespace aktis::compare

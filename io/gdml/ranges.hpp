// The ranges by which Geant4 quenches the deposits of neutral particles.
#pragma once

#include "core/model/material.hpp"

class G4Material;

namespace aktis::gdml {

/// As in G4EmSaturation. Geant4's own tables need its data sets and a run manager, so these are
/// integrated here from the same stopping powers.
ParticleRanges ranges_in(const G4Material& material);

}  // namespace aktis::gdml

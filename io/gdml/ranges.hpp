// The ranges by which Geant4 quenches the deposits of neutral particles.
#pragma once

#include "core/model/material.hpp"

class G4Material;

namespace aktis::gdml {

/// The ranges of electrons and recoils, as G4EmSaturation uses them. Geant4's own tables need its
/// data sets and a run manager, so the ranges are integrated here from the same stopping powers.
ParticleRanges ranges_in(const G4Material& material);

}  // namespace aktis::gdml

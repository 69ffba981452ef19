// The data of Birks' law that Geant4 supplies by itself, in G4EmSaturation.
#pragma once

#include <string_view>

#include "core/model/material.hpp"

namespace aktis {

/// The constant in mm/MeV that Geant4 gives a material of this name which has none; mostly 0.
double builtin_birks_constant(std::string_view material);

/// What gdml::ranges_in gives for polystyrene of 1.06 g/cm^3.
const ParticleRanges& polystyrene_ranges();

}  // namespace aktis

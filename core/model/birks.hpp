// The data of Birks' law that Geant4 supplies by itself, in G4EmSaturation.
#pragma once

#include <string_view>

#include "core/model/material.hpp"

namespace aktis {

/// Birks' constant in mm/MeV that Geant4 assumes for a material of this name; 0 for most names.
double builtin_birks_constant(std::string_view material);

/// The ranges that gdml::ranges_in calculates for polystyrene of 1.06 g/cm^3.
const ParticleRanges& polystyrene_ranges();

}  // namespace aktis

// Turns Geant4's materials and optical surfaces into Aktis's.
#pragma once

#include <string>

#include "core/physics/surfaces/surface.hpp"
#include "io/gdml/convert.hpp"
#include "io/gdml/warning_groups.hpp"

class G4OpticalSurface;

namespace aktis::gdml {

/// `name` without the address, "0x...", that Geant4's GDML writer appends. It is never empty.
std::string bare_name(const std::string& name);

/// Whether RINDEX has an energy twice, from which Geant4 has derived a GROUPVEL of 0 or NaN.
bool has_broken_velocity(const G4Material& material);

/// The ranges of electrons and recoils, as G4EmSaturation uses them. Geant4's own tables need its
/// data sets and a run manager, so the ranges are integrated here from the same stopping powers.
ParticleRanges ranges_in(const G4Material& material);

/// Both throw InputError for what they cannot repair.
Material convert_material(const G4Material& source, const ConvertOptions& options,
                          WarningGroups& warning_groups);
Surface convert_surface(const G4OpticalSurface& source, const ConvertOptions& options,
                        WarningGroups& warning_groups);

}  // namespace aktis::gdml

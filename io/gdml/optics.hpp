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

/// Both throw InputError for what they cannot repair.
Material convert_material(const G4Material& source, const ConvertOptions& options,
                          WarningGroups& warning_groups);
Surface convert_surface(const G4OpticalSurface& source, const ConvertOptions& options,
                        WarningGroups& warning_groups);

}  // namespace aktis::gdml

// Translates Aktis's materials and surfaces for Geant4. Geant4 owns what is returned.
#pragma once

#include <string>

#include "core/physics/surfaces/surface.hpp"

class G4MaterialPropertiesTable;
class G4OpticalSurface;

namespace aktis::compare {

/// Each throws an InputError at `where` for optics that Geant4 does not have. `delay` is the kind
/// of delay that Geant4 applies to all shifters, as it has one setting for them.
G4MaterialPropertiesTable* translate(const Material& material, Delay delay,
                                     const std::string& where);
G4OpticalSurface* translate(const Surface& surface, const std::string& where);

/// Sets GROUPVEL to the group velocity that Aktis uses in the material.
void set_group_velocity(G4MaterialPropertiesTable& table, const Material& material);

}  // namespace aktis::compare

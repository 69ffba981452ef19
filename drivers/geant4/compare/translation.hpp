// Our materials and surfaces in Geant4's terms. Geant4 owns what is returned.
#pragma once

#include <string>

#include "core/model/material.hpp"

class G4MaterialPropertiesTable;
class G4OpticalSurface;

namespace aktis::compare {

/// Each throws an InputError at `where` for optics that Geant4 does not have. `delay` is that of
/// all of Geant4's shifters.
G4MaterialPropertiesTable* translate(const Material& material, Delay delay,
                                     const std::string& where);
G4OpticalSurface* translate(const Surface& surface, const std::string& where);

/// Gives the table the speeds that Aktis has in the material.
void set_group_velocity(G4MaterialPropertiesTable& table, const Material& material);

}  // namespace aktis::compare

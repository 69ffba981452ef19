// The copies that one of Geant4's physical volumes stands for.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "core/math/transform.hpp"

class G4Material;
class G4NavigationHistory;
class G4VPhysicalVolume;
class G4VSolid;

namespace aktis::gdml {

struct Copy {
  /// Valid only until the next copy, since a parameterisation resizes one solid in place.
  const G4VSolid* solid = nullptr;
  const G4Material* material = nullptr;
  Transform placement;  ///< its rotation may be a reflection
  std::int32_t number = 0;
};

/// Keeps alive the solids that are made for the slices of replicas.
using OwnSolids = std::vector<std::shared_ptr<const G4VSolid>>;

/// Visits each copy of a placement, a replica or a parameterised volume. `mother` is the solid
/// around `volume`, and null for the world. `path` leads from the world to the mother.
void for_each_copy(G4VPhysicalVolume& volume, const G4VSolid* mother,
                   const G4NavigationHistory& path, OwnSolids& own,
                   const std::function<void(Copy)>& visit);

}  // namespace aktis::gdml

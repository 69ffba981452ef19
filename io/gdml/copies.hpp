// The copies that one of Geant4's physical volumes stands for.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/math/transform.hpp"

class G4Material;
class G4NavigationHistory;
class G4VPhysicalVolume;
class G4VSolid;

namespace aktis::gdml {

struct Copy {
  /// Valid until the next copy is asked for, since a parameterisation resizes one solid in place.
  const G4VSolid* solid = nullptr;
  const G4Material* material = nullptr;
  Transform placement;  ///< its rotation may be a reflection
  std::int32_t number = 0;
};

/// Keeps alive the solids that are made for the slices of replicas.
using OwnSolids = std::vector<std::shared_ptr<const G4VSolid>>;

class Copies {
 public:
  /// `mother` is the solid of the volume around `volume`, and null for the world.
  Copies(G4VPhysicalVolume& volume, const G4VSolid* mother, OwnSolids& own);

  int count() const { return count_; }
  /// `path` leads from the world to the mother.
  Copy at(int index, const G4NavigationHistory& path);

 private:
  Copy replica(int index);
  Copy parameterised(int index, const G4NavigationHistory& path);

  G4VPhysicalVolume* volume_;
  const G4VSolid* mother_;
  OwnSolids* own_;
  int count_ = 1;
  const G4VSolid* slice_ = nullptr;  ///< the solid of the replica that was asked for last
};

}  // namespace aktis::gdml

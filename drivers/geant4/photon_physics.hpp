// Geant4's processes for optical photons, as the laboratory has them.
#pragma once

#include <map>
#include <set>
#include <string>

class G4OpBoundaryProcess;
class G4OpticalSurface;
class G4VPhysicalVolume;
class G4VPhysicsConstructor;

namespace aktis::geant4 {

/// What the processes share with their owner.
struct PhotonProcesses {
  const G4OpBoundaryProcess* boundary = nullptr;
  /// The surface that every photon meets on entering a volume, whatever the borders and skins.
  std::map<const G4VPhysicalVolume*, G4OpticalSurface*> sensors;
  /// A sentence for each fault of Geant4's that a photon has met, and that was repaired.
  std::set<std::string, std::less<>> repairs;
};

/// The processes that G4OpticalPhysics gives a photon, but for scintillation.
G4VPhysicsConstructor* make_photon_physics(PhotonProcesses& shared);

}  // namespace aktis::geant4

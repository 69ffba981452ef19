// Geant4's processes for optical photons, with workarounds for their known faults.
#pragma once

#include <map>

#include "core/base/diagnostics.hpp"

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
  /// A warning for each fault of Geant4's that a photon has met, and that was worked around.
  Warnings repairs;

  void note_repair(const char* text) { add_once(repairs, {"geant4-fault-repaired", "", text}); }
};

/// The processes that G4OpticalPhysics gives a photon, but for scintillation.
G4VPhysicsConstructor* make_photon_physics(PhotonProcesses& shared);

}  // namespace aktis::geant4

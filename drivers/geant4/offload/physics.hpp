// The Geant4 processes that hand an event's light to Aktis.
#pragma once

#include <memory>

#include "drivers/geant4/offload/event_light.hpp"

class G4Material;
class G4VPhysicsConstructor;

namespace aktis::offload {

/// Its calls come from any thread that tracks particles.
class LightSink {
 public:
  virtual ~LightSink() = default;

  /// The light of the event that this thread is tracking.
  virtual EventLight& light() = 0;
  /// The detector's index of the material, or none.
  virtual std::uint32_t medium(const G4Material* material) const = 0;
};

/// G4Cerenkov and G4Scintillation go on limiting steps and drawing the numbers of photons, but make
/// none. Any optical photon that comes about otherwise is taken before its first step.
G4VPhysicsConstructor* make_physics(std::shared_ptr<LightSink> sink);

}  // namespace aktis::offload

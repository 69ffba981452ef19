#include "drivers/geant4/gun.hpp"

namespace aktis::geant4 {

void fire_guns(Config& config, Warnings& /*warnings*/) {
  for (const Source& source : config.sources) {
    if (!std::holds_alternative<ParticleGun>(source.kind)) continue;
    throw InputError(source.where,
                     "a particle gun needs Geant4; configure with -DAKTIS_ENABLE_GEANT4=ON, or run "
                     "the steps that `aktis steps` saves in such a build");
  }
}

}  // namespace aktis::geant4

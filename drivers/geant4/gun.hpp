// Particle guns, which Geant4 turns into steps.
#pragma once

#include "io/config/config.hpp"

namespace aktis::geant4 {

/// Replaces each ParticleGun among the sources by the Steps of its particles, in all events. An
/// event's steps depend on the seed, the event and the gun's place in the list alone. Throws
/// InputError for a gun that Geant4 cannot fire, for one whose light would depend on nuclear
/// interactions, and for any gun in a build without Geant4.
void fire_guns(Config& config, Warnings& warnings);

}  // namespace aktis::geant4

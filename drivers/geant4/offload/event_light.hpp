// The light that Geant4 hands over for one event.
#pragma once

#include <cstdint>
#include <vector>

#include "core/model/material.hpp"
#include "core/model/source.hpp"

namespace aktis::offload {

struct SinglePhoton {
  Vec3d position;
  double time = 0;
  Vec3f direction, polarization;
  float wavelength = 0;
  std::int32_t parent = 0;
};

struct EventLight {
  std::uint32_t event = 0;
  std::vector<ParticleStep> steps{};  ///< each with its numbers of photons drawn
  std::vector<SinglePhoton> photons{};

  std::uint64_t photon_count() const;
};

/// Gives each component of a scintillator a step of its own, with the share of the photons that
/// G4Scintillation gives it: rounded down, but for the second of two, which takes the rest.
void divide_among_components(EventLight& light, const std::vector<Material>& materials);

/// A source of Steps and then a PhotonList, but none that would be empty. The events ascend by
/// number, and there is at least one.
std::vector<Source> sources_of(const std::vector<const EventLight*>& events);

}  // namespace aktis::offload

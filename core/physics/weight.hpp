// Weighted photons: implicit capture with Russian roulette.
#pragma once

#include "core/math/elementary.hpp"
#include "core/physics/random_stream.hpp"

namespace aktis {

/// Absorption lowers a weight down to `floor`, and below that acts by chance (Russian roulette).
/// A photon of an unweighted run is the case in which both are 1.
struct PhotonWeight {
  static constexpr float roulette = 0.01F;

  float value = 1, floor = 1;

  static AKTIS_FUNCTION PhotonWeight of(bool weighted, float value) {
    return weighted ? PhotonWeight{value, roulette} : PhotonWeight{};
  }

  /// Scales the weight by the fraction `kept`, and returns the probability of survival.
  AKTIS_FUNCTION float attenuate(float kept) {
    const float lowered = value * kept;
    value = max(lowered, floor);
    return lowered / value;
  }
};

/// Lowers `weight` by the absorption along a segment of this `length`. Returns the distance at
/// which Russian roulette ends the photon, or -1 if it survives.
AKTIS_FUNCTION float implicit_capture(float attenuation, float length, const RandomStream& draws,
                                      float& weight) {
  PhotonWeight lowered = PhotonWeight::of(true, weight);
  const float survival = lowered.attenuate(natural_exp(-attenuation * length));
  const float u = survival < 1 ? draws.block(RandomStream::roulette).open : 0;
  const float before = weight;
  weight = lowered.value;
  if (u < survival) return -1;
  return min(max(logarithm(before / (lowered.floor * u)) / attenuation, 0.F), length);
}

}  // namespace aktis

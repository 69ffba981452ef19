// Further random numbers of a step, and absorption by chance or by weight.
#pragma once

#include "core/math/poisson.hpp"

namespace aktis {

/// One copy of the generator for all the rare models.
AKTIS_COLD_FUNCTION Uniforms draw_rarely(std::uint64_t seed, PhotonId id, std::uint32_t step,
                                         std::uint32_t block) {
  return draw_uniforms(seed, id, step, block);
}

/// The blocks of one step, after block 0. Two have fixed uses, and loops take the rest in turn.
struct RandomStream {
  static constexpr std::uint32_t emission = 1, roulette = 2, budget = 2000;

  std::uint64_t seed = 0;
  PhotonId id;
  std::uint32_t step = 0;
  std::uint32_t last = roulette;

  AKTIS_FUNCTION Uniforms block(std::uint32_t number) const {
    return draw_rarely(seed, id, step, number);
  }
  AKTIS_FUNCTION Uniforms next() { return block(++last); }
  /// Ends every rejection loop.
  AKTIS_FUNCTION bool spent() const { return last >= budget; }
};

/// Absorption lowers a weight as far as `floor`, and beyond that acts by chance, as a roulette.
/// Photons without weights are the case in which both are 1.
struct Weight {
  static constexpr float roulette = 0.01F;

  float value = 1, floor = 1;

  static AKTIS_FUNCTION Weight of(bool weighted, float value) {
    return weighted ? Weight{value, roulette} : Weight{};
  }

  /// Leaves the share `kept` of the light. Returns the chance that the photon goes on.
  AKTIS_FUNCTION float keep(float kept) {
    const float lowered = value * kept;
    value = max(lowered, floor);
    return lowered / value;
  }
};

/// Lowers `weight` along a flight. Returns the distance at which roulette ends it, or else -1.
AKTIS_FUNCTION float implicit_capture(float attenuation, float length, const RandomStream& draws,
                                      float& weight) {
  Weight faded = Weight::of(true, weight);
  const float chance = faded.keep(natural_exp(-attenuation * length));
  const float u = chance < 1 ? draws.block(RandomStream::roulette).open : 0;
  const float before = weight;
  weight = faded.value;
  if (u < chance) return -1;
  return min(max(logarithm(before / (faded.floor * u)) / attenuation, 0.F), length);
}

AKTIS_COLD_FUNCTION std::uint32_t poisson(float mean, RandomStream draws) {
  return static_cast<std::uint32_t>(
      poisson_number(mean, [&](std::uint32_t i) { return draws.block(draws.last + 1 + i); }));
}

}  // namespace aktis

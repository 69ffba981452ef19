// The random numbers that one step of a photon needs beyond its first block.
#pragma once

#include "core/math/random.hpp"

namespace aktis {

/// One copy of the generator, which keeps it from being inlined in each of the rare models.
AKTIS_COLD_FUNCTION Uniforms draw_out_of_line(std::uint64_t seed, PhotonId id, std::uint32_t step,
                                              std::uint32_t block) {
  return draw_uniforms(seed, id, step, block);
}

/// The Philox blocks of one step. The kernel draws block 0, blocks 1 and 2 have fixed uses, and
/// rejection loops take the later ones in turn.
struct RandomStream {
  static constexpr std::uint32_t emission = 1, roulette = 2, budget = 2000;

  std::uint64_t seed = 0;
  PhotonId id;
  std::uint32_t step = 0;
  std::uint32_t last = roulette;

  template <bool OutOfLine = true>
  AKTIS_FUNCTION Uniforms block(std::uint32_t number) const {
    return OutOfLine ? draw_out_of_line(seed, id, step, number)
                     : draw_uniforms(seed, id, step, number);
  }
  AKTIS_FUNCTION Uniforms next() { return block(++last); }
  /// Every rejection loop must stop once this is true.
  AKTIS_FUNCTION bool exhausted() const { return last >= budget; }
};

}  // namespace aktis

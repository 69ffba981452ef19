// Counter-based random numbers: a draw is a pure function of the seed, the photon and the step.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/base/assert.hpp"
#include "core/base/intrinsics.hpp"

namespace aktis {

struct PhiloxWords {
  std::uint32_t a, b, c, d;
};

/// Philox4x32-10: Salmon et al., "Parallel random numbers: as easy as 1, 2, 3", SC 2011.
AKTIS_FUNCTION PhiloxWords philox(PhiloxWords counter, std::uint64_t key) {
  auto key0 = static_cast<std::uint32_t>(key);
  auto key1 = static_cast<std::uint32_t>(key >> 32U);
  AKTIS_UNROLL
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t p = std::uint64_t{0xD2511F53U} * counter.a;
    const std::uint64_t q = std::uint64_t{0xCD9E8D57U} * counter.c;
    counter = {
        static_cast<std::uint32_t>(q >> 32U) ^ counter.b ^ key0, static_cast<std::uint32_t>(q),
        static_cast<std::uint32_t>(p >> 32U) ^ counter.d ^ key1, static_cast<std::uint32_t>(p)};
    key0 += 0x9E3779B9U;
    key1 += 0xBB67AE85U;
  }
  return counter;
}

/// One Philox block, cut into five independent numbers.
struct Uniforms {
  float a, b, c, d;  ///< in [0, 1), in steps of 2^-24
  float open;        ///< in (0, 1), from 32 bits, so that its logarithm has a long tail
};

AKTIS_FUNCTION float unit_float(std::uint32_t bits24) {
  return static_cast<float>(bits24) * 0x1p-24F;
}

AKTIS_FUNCTION Uniforms uniforms(const PhiloxWords& w) {
  const std::uint32_t rest = (w.a & 0xffU) << 16U | (w.b & 0xffU) << 8U | (w.c & 0xffU);
  const float open = std::fma(static_cast<float>(w.d), 0x1p-32F, 0x1p-33F);
  return {unit_float(w.a >> 8U), unit_float(w.b >> 8U), unit_float(w.c >> 8U), unit_float(rest),
          min(open, 1 - 0x1p-24F)};
}

struct PhotonId {
  std::uint64_t photon = 0;  ///< within its event; below 2^48
  std::uint32_t event = 0;
  std::uint32_t secondary = 0;  ///< 0 for the primary photon, else a number among its descendants
};

/// Block `draw` (below 2^16) of a photon's step; step 0 is its emission. Each secondary has
/// a Philox key of its own.
AKTIS_FUNCTION Uniforms draw_uniforms(std::uint64_t seed, const PhotonId& id, std::uint32_t step,
                                      std::uint32_t draw) {
  AKTIS_EXPECT(draw < 1U << 16U);
  const auto high = static_cast<std::uint32_t>(id.photon >> 32U);
  const PhiloxWords counter{static_cast<std::uint32_t>(id.photon), id.event, step,
                            high << 16U | draw};
  return uniforms(philox(counter, seed + id.secondary * 0xD1B54A32D192ED03ULL));
}

}  // namespace aktis

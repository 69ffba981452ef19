// Elementary functions from IEEE operations alone, since maths libraries differ in the last bit.
#pragma once

#include <cmath>
#include <cstdint>

#include "core/base/assert.hpp"
#include "core/base/intrinsics.hpp"

namespace aktis {

/// ln x for a positive normal x, within 2 units in the last place. With x = m 2^e and m near 1,
/// ln m = 2 atanh(s), where s = (m - 1) / (m + 1).
AKTIS_FUNCTION float logarithm(float x) {
  constexpr std::int32_t sqrt_half = 0x3f3504f3;
  const auto bits = bit_cast<std::int32_t>(x);
  const std::int32_t exponent = (bits - sqrt_half) >> 23;
  const auto m = bit_cast<float>(bits - exponent * (1 << 23));
  const float s = (m - 1) / (m + 1);
  const float z = s * s;
  const float series = std::fma(std::fma(std::fma(2.F / 9, z, 2.F / 7), z, 2.F / 5), z, 2.F / 3);
  return std::fma(static_cast<float>(exponent), 0.69314718F, std::fma(s * z, series, 2 * s));
}

/// e^x within 2 units in the last place, for x up to 88. Below -87 it is 0.
AKTIS_FUNCTION float natural_exp(float x) {
  if (x < -87) return 0;
  const float n = std::floor(std::fma(x, 1.44269504F, 0.5F));
  const float r = std::fma(n, 1.90465430e-9F, std::fma(n, -0.69314718F, x));  // x - n ln 2
  const float tail =
      std::fma(std::fma(std::fma(1.F / 5040, r, 1.F / 720), r, 1.F / 120), r, 1.F / 24);
  const float series =
      std::fma(std::fma(std::fma(std::fma(tail, r, 1.F / 6), r, .5F), r, 1.F), r, 1.F);
  return series * bit_cast<float>((static_cast<std::int32_t>(n) + 127) * (1 << 23));
}

/// The angle in [0, pi / 2] with the given cosine in [0, 1], within 5e-7. Halving it three times
/// leaves a tangent below 0.2, for which a short series is enough.
AKTIS_FUNCTION float arc_cosine(float cosine) {
  AKTIS_EXPECT(cosine >= 0 && cosine <= 1);
  float t = std::sqrt((1 - cosine) / (1 + cosine));
  t /= 1 + std::sqrt(std::fma(t, t, 1.F));
  t /= 1 + std::sqrt(std::fma(t, t, 1.F));
  const float z = t * t;
  const float series = std::fma(std::fma(std::fma(1.F / 9, z, -1.F / 7), z, 1.F / 5), z, -1.F / 3);
  return 8 * std::fma(t * z, series, t);
}

/// The cosine and sine of an angle.
struct Azimuth {
  float cos, sin;
};

/// The cosine and sine of 2 pi `turn`, for turn in [0, 1], within 1.5e-7.
AKTIS_FUNCTION Azimuth azimuth(float turn) {
  AKTIS_EXPECT(turn >= 0 && turn <= 1);
  const int quadrant = static_cast<int>(std::fma(turn, 4.F, 0.5F));
  const float x = 6.2831853F * std::fma(static_cast<float>(quadrant), -0.25F, turn);
  const float z = x * x;
  const float odd =
      std::fma(std::fma(std::fma(1.F / 362880, z, -1.F / 5040), z, 1.F / 120), z, -1.F / 6);
  const float even = std::fma(std::fma(std::fma(1.F / 40320, z, -1.F / 720), z, 1.F / 24), z, -.5F);
  const float sin = std::fma(x * z, odd, x);
  const float cos = std::fma(z, even, 1.F);
  const Azimuth half = (quadrant & 1) != 0 ? Azimuth{-sin, cos} : Azimuth{cos, sin};
  return (quadrant & 2) != 0 ? Azimuth{-half.cos, -half.sin} : half;
}

}  // namespace aktis

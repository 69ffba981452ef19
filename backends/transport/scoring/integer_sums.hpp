// Totals in integers, so that they do not depend on the order in which photons finish.
#pragma once

#include <cstdint>

#include "core/base/assert.hpp"
#include "core/model/results.hpp"

namespace aktis {

/// The words that a batch adds up, each modulo 2^64. Times and their squares are cut into limbs of
/// 32 bits, so that no sum over a batch overflows.
struct IntegerSums {
  static constexpr int digest = 0, steps = 1, fates = 2;
  static constexpr int one = fates + fate_count, weight = one + 1, wavelength = weight + 2;
  static constexpr int time = wavelength + 3, time_squared = time + 3;
  static constexpr int size = time_squared + 5;

  static constexpr float ticks_per_weight = 0x1p24F;
  static constexpr double ticks_per_ns = 1e5;
  static constexpr double ticks_per_nm = 0x1p20;
  /// Added to each time, in ticks, to make it positive. Times are clamped to this magnitude.
  static constexpr std::int64_t time_bias = std::int64_t{1} << 62U;

  std::uint64_t word[size] = {};

  std::uint64_t count(Process fate) const { return word[fates + static_cast<int>(fate)]; }

  /// Adds value * factor to three limbs.
  AKTIS_FUNCTION static void add_limbs(std::uint64_t* limbs, std::uint64_t value,
                                       std::uint32_t factor) {
    const std::uint64_t low = (value & 0xffffffffU) * factor;
    const std::uint64_t high = (value >> 32U) * factor + (low >> 32U);
    limbs[0] += low & 0xffffffffU;
    limbs[1] += high & 0xffffffffU;
    limbs[2] += high >> 32U;
  }

  /// A weight in fixed point.
  AKTIS_FUNCTION static std::uint32_t weight_ticks(float weight) {
    AKTIS_EXPECT(weight >= 0 && weight < 256);
    return static_cast<std::uint32_t>(std::rint(weight * ticks_per_weight));
  }

  AKTIS_FUNCTION static void add_hit(std::uint64_t* word, double ns, float nm, std::uint32_t w) {
    const auto to_ticks = [](double x) {
      return static_cast<std::int64_t>(std::rint(std::fmin(std::fmax(x, -0x1p62), 0x1.fp61)));
    };
    const auto ticks = static_cast<std::uint64_t>(to_ticks(ns * ticks_per_ns) + time_bias);
    const std::uint64_t low = ticks & 0xffffffffU, high = ticks >> 32U;
    const std::uint64_t w_squared = std::uint64_t{w} * w;
    word[one] += w;
    word[weight] += w_squared & 0xffffffffU;
    word[weight + 1] += w_squared >> 32U;
    add_limbs(word + wavelength, static_cast<std::uint64_t>(to_ticks(nm * ticks_per_nm)), w);
    add_limbs(word + time, ticks, w);
    add_limbs(word + time_squared, low * low, w);
    add_limbs(word + time_squared + 1, 2 * low * high, w);
    add_limbs(word + time_squared + 2, high * high, w);
  }

  /// Totals that have only the digest, the steps, the fates and the sums over hits.
  Totals totals() const;
};

/// Adds another part of the same run, exactly and in any order, and works out the means anew.
void add_totals(Totals& totals, const Totals& part);

}  // namespace aktis

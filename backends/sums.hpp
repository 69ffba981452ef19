// Totals in integers, so that they do not depend on the order in which photons finish.
#pragma once

#include <cstdint>

#include "core/results.hpp"

namespace aktis {

/// The words that a batch adds up, each modulo 2^64. Times and their squares are cut into limbs of
/// 32 bits, so that no sum over a batch overflows.
struct Sums {
  static constexpr int digest = 0, steps = 1, fates = 2;
  static constexpr int wavelength = fates + fate_count;
  static constexpr int time = wavelength + 2, time_squared = time + 2;
  static constexpr int size = time_squared + 4;

  static constexpr double ticks_per_ns = 1e5;
  static constexpr double ticks_per_nm = 0x1p20;
  /// Added to each time, in ticks, to make it positive. Times are clamped to within it: 12 hours.
  static constexpr std::int64_t time_bias = std::int64_t{1} << 62U;

  std::uint64_t word[size] = {};

  AKTIS_FUNCTION static void add_limbs(std::uint64_t* limbs, std::uint64_t value) {
    limbs[0] += value & 0xffffffffU;
    limbs[1] += value >> 32U;
  }

  AKTIS_FUNCTION static void add_hit(std::uint64_t* word, double ns, float nm) {
    const auto to_ticks = [](double x) {
      return static_cast<std::int64_t>(std::rint(std::fmin(std::fmax(x, -0x1p62), 0x1.fp61)));
    };
    const auto ticks = static_cast<std::uint64_t>(to_ticks(ns * ticks_per_ns) + time_bias);
    const std::uint64_t low = ticks & 0xffffffffU, high = ticks >> 32U;
    add_limbs(word + wavelength, static_cast<std::uint64_t>(to_ticks(nm * ticks_per_nm)));
    add_limbs(word + time, ticks);
    add_limbs(word + time_squared, low * low);
    add_limbs(word + time_squared + 1, 2 * low * high);
    add_limbs(word + time_squared + 2, high * high);
  }
};

/// Adds up the batches of a run, exactly.
class RunSums {
 public:
  void add(const Sums& batch);
  /// Sets the digest, steps, fates and means.
  void report(Totals& totals) const;

 private:
  std::uint64_t low_[Sums::size] = {}, carries_[Sums::size] = {};
};

}  // namespace aktis

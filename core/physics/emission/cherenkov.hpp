// Cherenkov light, by the formula of Frank and Tamm:
//
//   d2N / dx dE = (alpha / hbar c) z^2 sin^2(theta),   cos(theta) = 1 / (beta n(E)).
//
// With m = 1 / n^2, sin^2(theta) = (beta^2 - m) / beta^2. Both m and beta^2 are counted from the
// least m of the medium, which keeps their difference exact near the threshold and in gases.
#pragma once

#include <cmath>

#include "core/base/search.hpp"
#include "core/math/random.hpp"
#include "core/math/sampling.hpp"
#include "core/model/curve.hpp"

namespace aktis {

/// alpha / (hbar c), in photons per eV and mm.
inline constexpr double frank_tamm = 7.2973525693e-3 / 197.3269804e-6;

/// A range of energy over which m is linear. A medium's bins are sorted by `least`, so those that
/// radiate at any speed come first.
struct alignas(16) CherenkovBin {
  float energy, width;  ///< eV: of the end where m is least, and the signed way to the other
  float least, rise;    ///< m at that end, above the threshold, and its rise over the bin
};

/// The sums of |width| and of |width| * least over a bin and those before it.
struct alignas(8) CherenkovSums {
  float width, moment;
};

/// A medium's Cherenkov table.
struct alignas(16) Radiator {
  std::uint32_t first = 0, bins = 0;  ///< no bins if the medium's index is not a table
  double threshold = 0;               ///< the least m, which is beta^2 at the threshold
  double spread = 0;                  ///< the greatest m, less the threshold
  double width = 0, moment = 0;       ///< the integrals of 1 and of m over the energy
};

/// A particle's beta, which changes linearly along a path from `first` to `last`.
struct SpeedRamp {
  float first, last;

  AKTIS_FUNCTION float at(float f) const { return std::fma(f, last - first, first); }
};

struct CherenkovPhoton {
  float along;  ///< how far along the path, in [0, 1]
  float wavelength;
  Light light;
};

struct CherenkovView {
  const Radiator* radiators = nullptr;  ///< by material
  const CherenkovBin* bins = nullptr;
  const CherenkovSums* sums = nullptr;

  /// The mean number of photons per mm from a unit charge, over a path.
  AKTIS_FUNCTION double yield(const Radiator& medium, const SpeedRamp& beta) const {
    const double slow = min(beta.first, beta.last), fast = max(beta.first, beta.last);
    if (medium.bins == 0 || fast * fast <= medium.threshold) return 0;
    // Above `full` the whole table radiates, and the mean of 1 / beta^2 is known.
    const double full = std::sqrt(medium.threshold + medium.spread);
    const auto above_full = [&](double from) {
      return frank_tamm * (medium.width - medium.moment / (from * fast));
    };
    if (slow >= full) return above_full(slow);
    if (slow == fast) return yield_at(medium, fast);

    constexpr int panels = 8;  // of two-point Gauss quadrature
    const double from = max(slow, std::sqrt(medium.threshold));
    const double panel = (min(fast, full) - from) / panels;
    double sum = fast > full ? (fast - full) * above_full(full) : 0;
    AKTIS_NO_UNROLL
    for (int i = 0; i < 2 * panels; ++i) {
      const double place = 0.5 * i + (i % 2 == 0 ? 0.21132486540518713 : 0.28867513459481287);
      sum += 0.5 * panel * yield_at(medium, from + place * panel);
    }
    return sum / (fast - slow);
  }

  /// Draws a photon from a path along `axis`, whose yield must be positive. `draw(i)` gives
  /// independent Uniforms. Their `open` is left to the caller, who may pass one as `u_azimuth`.
  ///
  /// A bin is drawn by its bound at the greatest speed, and a place along the part of the path that
  /// is above the threshold. Rejection then makes their joint density exact.
  template <class Draw>
  AKTIS_FUNCTION CherenkovPhoton sample(const Radiator& medium, const SpeedRamp& beta,
                                        const Vec3f& axis, float u_azimuth,
                                        const Draw& draw) const {
    constexpr std::uint32_t most_tries = 4096;
    AKTIS_EXPECT(medium.bins > 0);
    const auto threshold = static_cast<float>(medium.threshold);
    const float fast = max(beta.first, beta.last), drop = std::abs(beta.last - beta.first);
    const auto excess = static_cast<float>(double{fast} * fast - medium.threshold);
    const float headroom = excess / (fast + std::sqrt(threshold));
    const float share = drop > headroom ? headroom / drop : 1;
    const std::uint32_t active = radiating_bins(medium, excess);
    AKTIS_NO_UNROLL
    for (std::uint32_t i = 0;; ++i) {
      // A speed so near the threshold that all tries fail gives the light that sets in first.
      const Uniforms u = i < most_tries ? draw(i) : Uniforms{};
      const CherenkovBin& bin = load(bins[pick_bin(medium.first, active, excess, u.a)]);
      const float f = u.c * share, speed = std::fma(-f, drop, fast);
      const float m = std::fma(u.b, bin.rise, bin.least);
      const float sin2 = (std::fma(-f * drop, fast + speed, excess) - m) / (speed * speed);
      if (u.d * (excess - bin.least) > sin2 * (fast * fast) && i < most_tries) continue;

      const float sin = std::sqrt(max(sin2, 0.F)), cos = std::sqrt(threshold + m) / speed;
      const Vec3f radial = random_perpendicular(axis, u_azimuth);
      return {beta.first >= beta.last ? f : 1 - f,
              static_cast<float>(hc) / std::fma(u.b, bin.width, bin.energy),
              {fma(cos, axis, sin * radial), fma(cos, radial, -sin * axis)}};
    }
  }

 private:
  AKTIS_FUNCTION double yield_at(const Radiator& medium, double beta) const {
    const double excess = beta * beta - medium.threshold;
    double sum = 0;
    for (std::uint32_t i = 0; i < medium.bins; ++i) {
      const CherenkovBin& bin = load(bins[medium.first + i]);
      const double height = excess - bin.least;
      if (height <= 0) break;
      sum += std::abs(bin.width) *
             (height >= bin.rise ? height - 0.5 * bin.rise : 0.5 * height * height / bin.rise);
    }
    return frank_tamm * sum / (beta * beta);
  }

  /// The number of bins, at least 1, that radiate at a speed with beta^2 = threshold + `excess`.
  AKTIS_FUNCTION std::uint32_t radiating_bins(const Radiator& medium, float excess) const {
    if (excess > static_cast<float>(medium.spread)) return medium.bins;
    return partition_index(1U, medium.bins,
                           [&](std::uint32_t i) { return bins[medium.first + i].least < excess; });
  }

  /// Draws one of `count` bins in proportion to |width| * (excess - least). Rounding can make the
  /// cumulative sums fall slightly, so results depend on searching from the last bin.
  AKTIS_FUNCTION std::uint32_t pick_bin(std::uint32_t first, std::uint32_t count, float excess,
                                        float u) const {
    const auto cumulative = [&](std::uint32_t bin) {
      const CherenkovSums sum = sums[bin];
      return std::fma(excess, sum.width, -sum.moment);
    };
    const std::uint32_t last = first + count - 1;
    const float wanted = u * cumulative(last);
    return last - partition_index(0U, count - 1, [&](std::uint32_t back) {
             return wanted < cumulative(last - 1 - back);
           });
  }
};

}  // namespace aktis

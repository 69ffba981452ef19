// Poisson numbers of any mean, with the same bits everywhere.
#pragma once

#include <cmath>

#include "core/math/random.hpp"
#include "core/math/sampling.hpp"

namespace aktis {

/// 2 (atanh(s) - s), for |s| below 0.18.
AKTIS_FUNCTION double atanh_remainder(double s) {
  double sum = 0;
  AKTIS_NO_UNROLL
  for (int k = 21; k >= 3; k -= 2) sum = (sum + 2.0 / k) * (s * s);
  return s * sum;
}

/// ln P(k), for a whole k, within 1e-5. The terms that grow with the mean are cancelled by hand, as
/// in Loader, "Fast and accurate computation of binomial probabilities", 2000.
AKTIS_FUNCTION double log_poisson(double k, double mean) {
  if (k == 0) return -mean;
  const double s = (k - mean) / (k + mean);
  const double deviance = std::abs(s) < 0.18
                              ? (k - mean) * s + k * atanh_remainder(s)
                              : k * logarithm(static_cast<float>(k / mean)) + mean - k;
  const double z = 1 / (k * k);
  const double stirling = k == 1 ? 0.08106147 : (1.0 / 12 - (1.0 / 360 - z / 1260) * z) / k;
  return -deviance - stirling - 0.5 * logarithm(static_cast<float>(6.283185307179586 * k));
}

/// `draw(i)` gives independent Uniforms for i from 0 to 255; on average little more than one is
/// used. Small means go by inversion, and the others by Hörmann, "The transformed rejection method
/// for generating Poisson random variables", Insurance: Mathematics and Economics 12, 1993.
template <class Draw>
AKTIS_FUNCTION std::uint64_t poisson_number(double mean, const Draw& draw) {
  if (mean <= 0) return 0;
  if (mean < 10) {
    // The terms are normalised by their own sum. A rounded exp(-mean) would spoil the probabilities
    // of very small means.
    double sum = 1, term = 1;
    for (int k = 1; k < 64 && term > 1e-13; ++k) sum += term *= mean / k;
    const Uniforms u = draw(0U);
    double rest = sum * std::fma(double{u.b}, 0x1p-24, double{u.a}) - 1;
    std::uint64_t k = 0;
    term = 1;
    while (rest >= 0 && k < 64) {
      term *= mean / static_cast<double>(++k);
      rest -= term;
    }
    return k;
  }
  const double b = 0.931 + 2.53 * std::sqrt(mean);
  const double a = -0.059 + 0.02483 * b;
  AKTIS_NO_UNROLL
  for (std::uint32_t i = 0; i < 256; ++i) {
    const Uniforms random = draw(i);
    const double u = std::fma(random.b + 0x1p-25, 0x1p-24, double{random.a}) - 0.5;
    const double edge = 0.5 - std::abs(u);
    const double k = std::floor((2 * a / edge + b) * u + mean + 0.43);
    if (edge >= 0.07 && random.open <= 0.9277 - 3.6224 / (b - 2)) {
      return static_cast<std::uint64_t>(k);
    }
    if (!(k >= 0) || (edge < 0.013 && random.open > edge)) continue;
    const double height = random.open * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
    if (logarithm(static_cast<float>(height)) <= log_poisson(k, mean)) {
      return static_cast<std::uint64_t>(k);
    }
  }
  return static_cast<std::uint64_t>(mean);
}

}  // namespace aktis

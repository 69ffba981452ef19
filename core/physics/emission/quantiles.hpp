// Spectra as quantiles, a common form in which sources, scintillators and maps can be compared.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/physics/emission/scintillation.hpp"
#include "core/physics/optics_tables.hpp"

namespace aktis {

/// Ascending wavelengths in nm, from the shortest to the longest of a spectrum, with an equal share
/// of its light between any two neighbours.
using Quantiles = std::vector<double>;

inline constexpr std::uint32_t quantile_steps = 2048;

/// The quantiles of the summed spectra of `count` consecutive components of one scintillator.
inline Quantiles quantiles_of(const OpticsView& spectra, const DecayComponent* components,
                              std::uint32_t count) {
  std::vector<std::pair<double, double>> points;  // a wavelength and its share of the light
  for (std::uint32_t k = 0; k < count; ++k) {
    const double share =
        count == 1 ? 1 : components[k].cumulative - (k > 0 ? components[k - 1].cumulative : 0);
    for (std::uint32_t i = 0; share > 0 && i <= quantile_steps; ++i) {
      const float u = std::min(static_cast<float>(i) / quantile_steps, 1 - 0x1p-24F);
      points.emplace_back(spectra.sample(components[k].spectrum, u), share);
    }
  }
  std::sort(points.begin(), points.end());
  Quantiles quantiles{points.front().first};
  double steps = 0;
  for (const auto& [wavelength, share] : points) {
    steps += share;
    if (steps > static_cast<double>(quantiles.size()) + 0.5) quantiles.push_back(wavelength);
  }
  quantiles.resize(quantile_steps);
  quantiles.push_back(points.back().first);
  return quantiles;
}

inline Quantiles quantiles_of(const EmissionSpectrum& spectrum) {
  OpticsTables tables;
  const DecayComponent light{tables.add_spectrum(spectrum)};
  return quantiles_of(tables.view(InPlace{}), &light, 1);
}

/// The spectrum whose density is constant between neighbouring quantiles.
inline Curve spectrum_of(const Quantiles& quantiles) {
  constexpr double edge = 1e-6;  // relative to the wavelength; floats must tell its ends apart
  Curve density{{}, {}};
  std::size_t first = 0;
  for (std::size_t i = 1; i < quantiles.size(); ++i) {
    const double from = quantiles[first];
    double to = quantiles[i];
    if (to < from * (1 + 4 * edge)) {
      if (i + 1 < quantiles.size()) continue;
      to = from * (1 + 4 * edge);
    }
    density.x.insert(density.x.end(), {from * (1 + edge), to});
    density.y.insert(density.y.end(), 2, static_cast<double>(i - first) / (to - from));
    first = i;
  }
  return density;
}

}  // namespace aktis

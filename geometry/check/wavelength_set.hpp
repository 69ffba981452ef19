// Sets of wavelengths, and what materials and surfaces do to them.
#pragma once

#include <bitset>
#include <functional>
#include <vector>

#include "geometry/detector.hpp"

namespace aktis::check {

/// One bit for each band of a WavelengthGrid, set if any wavelength of that band is in the set.
using WavelengthSet = std::bitset<256>;

/// Light that has come through this many absorption lengths is gone: e^-20 is 2e-9.
inline constexpr double opaque_depth = 20;

bool emits(const Curve& spectrum, double wavelength);
/// True for a source whose light has no spectrum of its own.
bool emits(const Source& source, double wavelength);
/// The attenuation coefficient in 1/mm, from a length or a coefficient.
double attenuation(const Curve& length, double wavelength);
/// The absorption, in 1/mm, that no re-emission follows.
double loss(const Material& material, double wavelength);

/// The wavelengths that sources and materials can emit. It samples them at and between the points
/// of all curves, so no range in which a probability is above zero is missed.
class WavelengthGrid {
 public:
  using Test = std::function<bool(double wavelength)>;

  WavelengthGrid(const Detector& detector, const std::vector<Source>& sources);

  WavelengthSet where(const Test& test) const;
  std::vector<double> wavelengths(const Test& test) const;
  std::vector<double> wavelengths(const WavelengthSet& light) const;

  WavelengthSet of(const Source& source) const;
  const WavelengthSet& transmitted(std::uint32_t surface) const { return transmitted_[surface]; }
  const WavelengthSet& detected(std::uint32_t surface) const { return detected_[surface]; }
  /// What the surface may re-emit when `light` falls on it.
  WavelengthSet reemitted(std::uint32_t surface, const WavelengthSet& light) const;
  /// `light`, and all that the material may shift it to.
  WavelengthSet shifted(std::uint32_t material, WavelengthSet light) const;
  /// The least of the material's losses over `light`.
  double least_loss(std::uint32_t material, const WavelengthSet& light) const;

 private:
  struct Shift {
    WavelengthSet from, to;
  };

  std::size_t band(std::size_t sample) const {
    return sample * WavelengthSet().size() / samples_.size();
  }

  std::vector<double> samples_;
  std::vector<WavelengthSet> transmitted_, detected_;
  std::vector<std::vector<Shift>> shifts_;
  std::vector<Shift> surface_shifts_;
  std::vector<std::vector<double>> losses_;  ///< by material, the least in each band
};

}  // namespace aktis::check

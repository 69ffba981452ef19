// Sets of wavelengths, and what materials and surfaces do to them.
#pragma once

#include <bitset>
#include <functional>
#include <vector>

#include "geometry/detector.hpp"

namespace aktis::check {

/// A bit for each band of a Palette, which is set if any of the band belongs.
using Colours = std::bitset<256>;

/// Light that has come through this many absorption lengths is gone: e^-20 is 2e-9.
inline constexpr double opaque_depth = 20;

bool emits(const Curve& spectrum, double wavelength);
/// True for a source whose light has no spectrum of its own.
bool emits(const Source& source, double wavelength);
/// Whether the surface may detect this light, at any angle.
bool detects(const Surface& surface, double wavelength);
/// Whether any light goes on to the bare boundary.
bool transmits(const Surface& surface, double wavelength);
/// In 1/mm, from a length or a coefficient.
double attenuation(const Curve& length, double wavelength);
/// The absorption, in 1/mm, that no re-emission follows.
double loss(const Material& material, double wavelength);

/// The wavelengths that sources and materials can emit. It samples them at and between the points
/// of all curves, so no range in which a probability is above zero is missed.
class Palette {
 public:
  using Test = std::function<bool(double wavelength)>;

  Palette(const Detector& detector, const std::vector<Source>& sources);

  Colours where(const Test& test) const;
  std::vector<double> wavelengths(const Test& test) const;
  std::vector<double> wavelengths(const Colours& colours) const;

  Colours of(const Source& source) const;
  const Colours& transmitted(std::uint32_t surface) const { return transmitted_[surface]; }
  const Colours& detected(std::uint32_t surface) const { return detected_[surface]; }
  /// What comes off the surface when `colours` fall on it, were it to shift them.
  Colours reemitted(std::uint32_t surface, const Colours& colours) const;
  /// `colours`, and all that the material may turn them into.
  Colours shifted(std::uint32_t material, Colours colours) const;
  /// The least of the material's losses over `colours`.
  double least_loss(std::uint32_t material, const Colours& colours) const;

 private:
  struct Shift {
    Colours from, to;
  };

  std::size_t band(std::size_t sample) const { return sample * Colours().size() / samples_.size(); }

  std::vector<double> samples_;
  std::vector<Colours> transmitted_, detected_;
  std::vector<std::vector<Shift>> shifts_;
  std::vector<Shift> surface_shifts_;
  std::vector<std::vector<double>> losses_;  ///< by material, the least in each band
};

}  // namespace aktis::check

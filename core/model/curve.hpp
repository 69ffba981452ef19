// A property as a function of wavelength, on the points that the user gave.
#pragma once

#include <vector>

namespace aktis {

/// h c in eV nm: energy = hc / wavelength.
inline constexpr double hc = 1239.8419843320026;
/// In mm/ns.
inline constexpr double speed_of_light = 299.792458;

enum class Axis { wavelength, energy };

/// A curve is linear between its points along its own axis, and constant beyond its ends. As a
/// spectrum it is a density along that axis, and zero beyond its ends.
struct Curve {
  std::vector<double> x;     ///< nm or eV: positive, strictly ascending; empty for a constant
  std::vector<double> y{0};  ///< finite; one for each x, or the constant alone
  Axis axis = Axis::wavelength;
  bool coefficient = false;  ///< for a length: y is its reciprocal, in 1/mm

  static Curve constant(double value) { return {{}, {value}}; }

  /// The value at a wavelength in nm.
  double at(double wavelength) const;
  /// The points' wavelengths in nm, ascending.
  std::vector<double> wavelengths() const;
  double maximum() const;
};

}  // namespace aktis

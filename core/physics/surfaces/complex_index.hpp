// Reflection and transmission by a medium of complex index, and by a thin layer of one.
#pragma once

#include "core/math/elementary.hpp"
#include "core/model/fields.hpp"

namespace aktis {

namespace limits {
inline constexpr double thickness_nm = 1e9;  ///< of a layer, or of a surface's roughness
}  // namespace limits

/// n + i k.
struct ComplexIndex {
  Curve real = Curve::constant(1);
  Curve imaginary;

  void fields(FieldVisitor& f) {
    f.curve({"real", Presence::required}, real, CurveKind::layer_index);
    f.curve("imaginary", imaginary, CurveKind::extinction);
  }

  /// The reflectance at normal incidence from vacuum.
  double reflectance(double wavelength) const {
    const double n = real.at(wavelength), k = imaginary.at(wavelength);
    return ((n - 1) * (n - 1) + k * k) / ((n + 1) * (n + 1) + k * k);
  }
};

/// A complex number that rounds alike on every backend, which std::complex does not promise.
struct ComplexFloat {
  float re = 0, im = 0;
};

AKTIS_FUNCTION ComplexFloat operator+(ComplexFloat a, ComplexFloat b) {
  return {a.re + b.re, a.im + b.im};
}
AKTIS_FUNCTION ComplexFloat operator-(ComplexFloat a, ComplexFloat b) {
  return {a.re - b.re, a.im - b.im};
}

AKTIS_FUNCTION ComplexFloat operator*(ComplexFloat a, ComplexFloat b) {
  return {std::fma(a.re, b.re, -(a.im * b.im)), std::fma(a.re, b.im, a.im * b.re)};
}

AKTIS_FUNCTION float squared_modulus(ComplexFloat a) { return std::fma(a.re, a.re, a.im * a.im); }

AKTIS_FUNCTION ComplexFloat operator/(ComplexFloat a, ComplexFloat b) {
  const float scale = 1 / squared_modulus(b);
  return a * ComplexFloat{b.re * scale, -b.im * scale};
}

/// The root in the first quadrant, of a number in the upper half plane.
AKTIS_FUNCTION ComplexFloat square_root(ComplexFloat a) {
  const float larger = std::sqrt(0.5F * (std::sqrt(squared_modulus(a)) + std::fabs(a.re)));
  const float smaller = larger > 0 ? 0.5F * a.im / larger : 0;
  return a.re >= 0 ? ComplexFloat{larger, smaller} : ComplexFloat{smaller, larger};
}

/// With q = n cos(angle), a plane wave's admittances are q for s and q / n^2 for p.
struct Admittances {
  ComplexFloat s, p;
};

/// In a medium of `index`, for light that arrives from index n1 with the cosine of incidence c1.
AKTIS_FUNCTION Admittances admittances_in(ComplexFloat index, float n1, float c1) {
  const float q1 = n1 * c1;
  const float real = std::fma(index.re - n1, index.re + n1, q1 * q1);
  const ComplexFloat q =
      square_root({std::fma(-index.im, index.im, real), 2 * index.re * index.im});
  return {q, q / (index * index)};
}

/// Fresnel's amplitude between two admittances.
AKTIS_FUNCTION ComplexFloat reflected_amplitude(ComplexFloat from, ComplexFloat to) {
  return (from - to) / (from + to);
}

/// What an interface or a layer does to light of pure s or pure p polarisation.
struct LayerResponse {
  ComplexFloat amplitude;  ///< of the reflected wave
  float transmittance = 0;

  AKTIS_FUNCTION float reflectance() const { return min(squared_modulus(amplitude), 1.F); }
};

struct PolarizedResponse {
  LayerResponse s, p;
};

/// The reflection by a medium that lets nothing through, such as a metal.
AKTIS_COLD_FUNCTION PolarizedResponse opaque_response(float n1, float c1, ComplexFloat index) {
  const Admittances medium = admittances_in(index, n1, c1);
  return {{reflected_amplitude({n1 * c1}, medium.s)}, {reflected_amplitude({c1 / n1}, medium.p)}};
}

/// Airy's sum over all reflections within a layer. `round_trip` is the factor by which the
/// amplitude changes on the way through the layer and back.
AKTIS_FUNCTION LayerResponse airy_sum(float before, ComplexFloat layer, ComplexFloat beyond,
                                      ComplexFloat round_trip) {
  const ComplexFloat one{1};
  const ComplexFloat front = reflected_amplitude({before}, layer);
  const ComplexFloat back = reflected_amplitude(layer, beyond);
  const ComplexFloat denominator = one + front * back * round_trip;
  const float passed = squared_modulus((one + front) * (one + back) / denominator);
  return {(front + back * round_trip) / denominator,
          passed * std::sqrt(squared_modulus(round_trip)) * beyond.re / before};
}

/// A layer between the indices n1 and n2. Its `thickness` is in vacuum wavelengths.
AKTIS_COLD_FUNCTION PolarizedResponse film_response(float n1, float c1, ComplexFloat index,
                                                    float thickness, float n2) {
  Admittances layer = admittances_in(index, n1, c1);
  // At the layer's own critical angle the sum is 0 / 0, though it is smooth in q^2.
  constexpr float least = 1e-3F;
  if (squared_modulus(layer.s) < least * least)
    layer = {{least}, ComplexFloat{least} / (index * index)};
  const Admittances beyond = admittances_in({n2}, n1, c1);
  const float turns = 2 * thickness * layer.s.re;
  const Azimuth phase = azimuth(turns - std::floor(turns));
  const float decay = natural_exp(-12.566371F * thickness * layer.s.im);
  const ComplexFloat round_trip{decay * phase.cos, decay * phase.sin};
  return {airy_sum(n1 * c1, layer.s, beyond.s, round_trip),
          airy_sum(c1 / n1, layer.p, beyond.p, round_trip)};
}

}  // namespace aktis

// Reflection and transmission by a medium of complex index, and by a thin layer of one.
#pragma once

#include "core/math/elementary.hpp"

namespace aktis {

struct Complex {
  float re = 0, im = 0;
};

AKTIS_FUNCTION Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
AKTIS_FUNCTION Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }

AKTIS_FUNCTION Complex operator*(Complex a, Complex b) {
  return {std::fma(a.re, b.re, -(a.im * b.im)), std::fma(a.re, b.im, a.im * b.re)};
}

AKTIS_FUNCTION float squared_modulus(Complex a) { return std::fma(a.re, a.re, a.im * a.im); }

AKTIS_FUNCTION Complex operator/(Complex a, Complex b) {
  const float scale = 1 / squared_modulus(b);
  return a * Complex{b.re * scale, -b.im * scale};
}

/// The root in the first quadrant, of a number in the upper half plane.
AKTIS_FUNCTION Complex square_root(Complex a) {
  const float larger = std::sqrt(0.5F * (std::sqrt(squared_modulus(a)) + std::fabs(a.re)));
  const float smaller = larger > 0 ? 0.5F * a.im / larger : 0;
  return a.re >= 0 ? Complex{larger, smaller} : Complex{smaller, larger};
}

/// A plane wave in one medium. With q = n cos(angle), the admittances are q and q / n^2.
struct Wave {
  Complex s, p;
};

/// The wave in a medium of `index` that light from index n1 makes, at the cosine c1.
AKTIS_FUNCTION Wave wave_in(Complex index, float n1, float c1) {
  const float q1 = n1 * c1;
  const float real = std::fma(index.re - n1, index.re + n1, q1 * q1);
  const Complex q = square_root({std::fma(-index.im, index.im, real), 2 * index.re * index.im});
  return {q, q / (index * index)};
}

/// Fresnel's amplitude between two admittances.
AKTIS_FUNCTION Complex reflected_amplitude(Complex from, Complex to) {
  return (from - to) / (from + to);
}

/// For light of one polarisation.
struct Response {
  Complex amplitude;  ///< of the reflected wave
  float transmittance = 0;

  AKTIS_FUNCTION float reflectance() const { return min(squared_modulus(amplitude), 1.F); }
};

struct Responses {
  Response s, p;
};

/// A medium that lets nothing through.
AKTIS_COLD_FUNCTION Responses thick_response(float n1, float c1, Complex index) {
  const Wave wave = wave_in(index, n1, c1);
  return {{reflected_amplitude({n1 * c1}, wave.s)}, {reflected_amplitude({c1 / n1}, wave.p)}};
}

/// Airy's sum over all reflections in a layer, where `trip` is the factor for there and back.
AKTIS_FUNCTION Response airy(float before, Complex layer, Complex beyond, Complex trip) {
  const Complex one{1};
  const Complex front = reflected_amplitude({before}, layer);
  const Complex back = reflected_amplitude(layer, beyond);
  const Complex echo = one + front * back * trip;
  const float passed = squared_modulus((one + front) * (one + back) / echo);
  return {(front + back * trip) / echo,
          passed * std::sqrt(squared_modulus(trip)) * beyond.re / before};
}

/// A layer between the indices n1 and n2. Its `thickness` is in vacuum wavelengths.
AKTIS_COLD_FUNCTION Responses film_response(float n1, float c1, Complex index, float thickness,
                                            float n2) {
  Wave layer = wave_in(index, n1, c1);
  // At the layer's own critical angle the sum is 0 / 0, though it is smooth in q^2.
  constexpr float least = 1e-3F;
  if (squared_modulus(layer.s) < least * least) layer = {{least}, Complex{least} / (index * index)};
  const Wave beyond = wave_in({n2}, n1, c1);
  const float turns = 2 * thickness * layer.s.re;
  const Azimuth phase = azimuth(turns - std::floor(turns));
  const float decay = natural_exp(-12.566371F * thickness * layer.s.im);
  const Complex trip{decay * phase.cos, decay * phase.sin};
  return {airy(n1 * c1, layer.s, beyond.s, trip), airy(c1 / n1, layer.p, beyond.p, trip)};
}

}  // namespace aktis

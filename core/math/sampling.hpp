// Sampling of distributions, as functions of uniform random numbers.
#pragma once

#include "core/math/elementary.hpp"
#include "core/math/vec.hpp"

namespace aktis {

/// A photon's direction and its linear polarisation: two perpendicular unit vectors.
struct Light {
  Vec3f direction, polarization;
};

/// Exponential with mean 1, from u in (0, 1).
AKTIS_FUNCTION float exponential(float u) { return -logarithm(u); }

/// Normal with mean 0 and variance 1, by Box and Muller, from `open` in (0, 1) and `u` in [0, 1).
AKTIS_FUNCTION float gaussian(float open, float u) {
  return std::sqrt(2 * exponential(open)) * azimuth(u).cos;
}

/// A unit vector perpendicular to `axis`, at a uniform angle about it.
AKTIS_FUNCTION Vec3f random_perpendicular(const Vec3f& axis, float u) {
  const Tangents<float> frame = tangents(axis);
  const Azimuth phi = azimuth(u);
  return fma(phi.cos, frame.u, phi.sin * frame.v);
}

/// Light at the angle acos(`cosine`) to `axis`, with uniform azimuth and polarisation.
AKTIS_FUNCTION Light unpolarised_about(const Vec3f& axis, float cosine, float u_azimuth,
                                       float u_polarization) {
  const float sine = std::sqrt((1 - cosine) * (1 + cosine));
  const Vec3f radial = random_perpendicular(axis, u_azimuth);
  const Vec3f polar = fma(cosine, radial, -sine * axis);
  const Azimuth psi = azimuth(u_polarization);
  return {fma(cosine, axis, sine * radial), fma(psi.cos, polar, psi.sin * cross(axis, radial))};
}

AKTIS_FUNCTION Light isotropic(float u_polar, float u_azimuth, float u_polarization) {
  const float cosine = std::fma(2.F, u_polar, 0x1p-24F - 1);  // centred on the grid of u
  return unpolarised_about({0, 0, 1}, cosine, u_azimuth, u_polarization);
}

/// Lambert's law: the density is proportional to the cosine with `normal`. That cosine is never 0.
AKTIS_FUNCTION Light lambertian(const Vec3f& normal, float u_polar, float u_azimuth,
                                float u_polarization) {
  return unpolarised_about(normal, std::sqrt(1 - u_polar), u_azimuth, u_polarization);
}

/// A number in [0, 1], whose density is linear and proportional to the line that runs
/// from `start` to 1 - `start`.
AKTIS_FUNCTION float linear_density(float start, float u) {
  const float end = 1 - start;
  const float root = std::sqrt(std::fma(u, end * end, (1 - u) * (start * start)));
  return u > 0 ? min(u / (start + root), 1.F) : 0;
}

/// Makes Light from any two vectors that are not 0, by projecting the polarisation across the
/// direction and normalising both.
AKTIS_FUNCTION Light transverse(const Vec3f& direction, const Vec3f& polarization) {
  const Vec3f unit = normalized(direction);
  const Vec3f rest = fma(-dot(polarization, unit), unit, polarization);
  return {unit, dot(rest, rest) > 1e-8F ? normalized(rest) : tangents(unit).u};
}

/// Removes, to first order, the errors of length and angle that build up over many reflections.
AKTIS_FUNCTION Light renormalized(const Light& light) {
  const auto unit = [](const Vec3f& a) { return std::fma(-0.5F, dot(a, a), 1.5F) * a; };
  const Vec3f direction = unit(light.direction);
  return {direction, unit(fma(-dot(light.polarization, direction), direction, light.polarization))};
}

}  // namespace aktis

// The normals of a rough surface's microfacets, as Geant4's UNIFIED and GLISUR models draw them.
#pragma once

#include "core/math/sampling.hpp"
#include "core/physics/random_stream.hpp"

namespace aktis {

/// A candidate for UNIFIED's facet, or 0 if it is rejected. The density of its slope a is
/// gauss(a / sigma) min(sin a, 4 sigma), where sin a > 0 and a < pi / 2.
AKTIS_FUNCTION Vec3f gaussian_facet(const Vec3f& normal, float sigma, const Uniforms& u) {
  // Rayleigh's distribution is nearly the density itself. It lacks the slopes below -pi, which only
  // a wide Gaussian reaches.
  const bool wide = sigma > 0.7F;
  const float slope = sigma * (wide ? gaussian(u.open, u.a) : std::sqrt(2 * exponential(u.open)));
  const float turns = slope * 0.15915494F;
  const Azimuth tilt = azimuth(turns - std::floor(turns));
  if (slope >= 1.5707964F || u.b * (wide ? 1 : slope) > min(tilt.sin, 4 * sigma)) return {};
  return fma(tilt.cos, normal, tilt.sin * random_perpendicular(normal, u.c));
}

/// GLISUR's facet: the normal plus a uniform point in a ball.
/// The largest of three uniform numbers has the density 3 r^2.
AKTIS_FUNCTION Vec3f glisur_facet(const Vec3f& normal, float radius, const Uniforms& u) {
  return fma(radius * max(u.a, max(u.b, u.c)), isotropic(u.d, u.open, 0).direction, normal);
}

/// A facet normal that faces `direction`. `spread` is sigma_alpha if `gaussian`, else 1 - polish.
AKTIS_COLD_FUNCTION Vec3f draw_facet(Vec3f direction, Vec3f normal, bool gaussian, float spread,
                                     RandomStream& draws) {
  AKTIS_NO_UNROLL
  while (spread > 0 && !draws.exhausted()) {
    const Uniforms u = draws.next();
    const Vec3f facet =
        gaussian ? gaussian_facet(normal, spread, u) : glisur_facet(normal, spread, u);
    if (dot(direction, facet) < 0) return normalized(facet);
  }
  return normal;
}

}  // namespace aktis

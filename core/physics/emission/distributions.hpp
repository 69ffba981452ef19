// A source's distributions in time, direction and position: pulses, cones and discs.
#pragma once

#include "core/model/source.hpp"
#include "core/physics/emission/point_source.hpp"

namespace aktis {

struct PulseRecord {
  Pulse::Shape shape = Pulse::Shape::instant;
  SpectrumRef table;  ///< stored as a spectrum over [1, 2], which maps to `width` from `start`
  double start = 0, width = 0;

  AKTIS_FUNCTION double sample(const OpticsView& spectra, float open, float u) const {
    switch (shape) {
      case Pulse::Shape::gaussian:
        return width * gaussian(open, u);
      case Pulse::Shape::uniform:
        return width * u;
      case Pulse::Shape::exponential:
        return width * exponential(open);
      case Pulse::Shape::table:
        return start + width * (spectra.sample(table, u) - 1);
      default:
        return 0;
    }
  }
};

struct EmissionCone {
  /// 1 - cos of the half angle, or its sin^2 if Lambertian. That function of the polar angle is
  /// uniformly distributed, and keeps its precision in a narrow cone.
  float opening = 0;
  bool lambertian = false;

  /// Light within the cone about `axis`, with random polarisation.
  AKTIS_FUNCTION Light sample(const Vec3f& axis, const Uniforms& u) const {
    const float x = opening * u.a;
    const float cos = lambertian ? std::sqrt(1 - x) : 1 - x;
    const float sin = std::sqrt(lambertian ? x : x * (2 - x));
    const Vec3f direction = fma(cos, axis, sin * random_perpendicular(axis, u.b));
    return {direction, random_perpendicular(direction, u.c)};
  }
};

/// A uniform point in a disc about the origin, across `axis`.
AKTIS_FUNCTION Vec3d point_in_disc(const Vec3d& axis, double radius, float u_radius, float u_turn) {
  const Tangents<double> frame = tangents(axis);
  const Azimuth phi = azimuth(u_turn);
  const double r = radius * std::sqrt(u_radius);
  return fma(r * phi.cos, frame.u, r * phi.sin * frame.v);
}

}  // namespace aktis

// Reflection and refraction at a bare boundary. Each `normal` is a unit vector that points against
// the incoming light.
#pragma once

#include "core/math/sampling.hpp"
#include "core/model/process.hpp"

namespace aktis {

/// What happened to light at a face, and how it leaves.
struct Interaction {
  Process process;
  Light light;
};

/// The cosine is kept above rounding errors, so that light reflected at a grazing angle truly turns
/// away from the face.
AKTIS_FUNCTION float incidence_cosine(const Light& light, const Vec3f& normal) {
  return min(max(-dot(light.direction, normal), 1e-6F), 1.F);
}

/// A perfect mirror: the field's tangential part changes sign, with no other shift of phase.
AKTIS_FUNCTION Light mirror(const Light& light, const Vec3f& normal) {
  return {fma(2 * incidence_cosine(light, normal), normal, light.direction),
          fma(2 * dot(light.polarization, normal), normal, -light.polarization)};
}

/// The unit vector s across the plane of incidence, and the field's s and p components.
struct PlaneOfIncidence {
  Vec3f s;
  float e_s, e_p;

  /// A coefficient of power for this polarisation, from its values for pure s and p.
  AKTIS_FUNCTION float mean(float for_s, float for_p) const {
    return std::fma(min(e_s * e_s, 1.F), for_s - for_p, for_p);
  }
};

AKTIS_FUNCTION PlaneOfIncidence plane_of_incidence(const Light& light, const Vec3f& normal) {
  const Vec3f side = cross(light.direction, normal);
  const Vec3f s = dot(side, side) > 1e-8F ? normalized(side) : light.polarization;
  return {s, dot(light.polarization, s), dot(light.polarization, cross(light.direction, s))};
}

/// The bare boundary from index n1 to n2, by Fresnel's amplitudes
///   r_s = (n1 c1 - n2 c2) / (n1 c1 + n2 c2),   t_s = 1 + r_s,
///   r_p = (n2 c1 - n1 c2) / (n2 c1 + n1 c2),   t_p = (1 + r_p) n1 / n2,
/// with s = direction x normal and p = direction x s on both sides. As in Geant4, polarisation
/// stays linear: total internal reflection acts as a mirror.
AKTIS_FUNCTION Interaction fresnel(const Light& light, const Vec3f& normal, float n1, float n2,
                                   float u) {
  if (n1 == n2) return {Process::crossed, light};
  const float ratio = n1 / n2;
  const float c1 = incidence_cosine(light, normal);
  const float c2_squared = std::fma(-ratio * ratio, (1 - c1) * (1 + c1), 1.F);
  if (c2_squared <= 0) return {Process::total_internal, mirror(light, normal)};
  const float c2 = std::sqrt(c2_squared);

  const PlaneOfIncidence plane = plane_of_incidence(light, normal);
  const float reflected_s = plane.e_s * std::fma(ratio, c1, -c2) / std::fma(ratio, c1, c2);
  const float reflected_p = plane.e_p * std::fma(-ratio, c2, c1) / std::fma(ratio, c2, c1);
  const bool reflects = u < std::fma(reflected_s, reflected_s, reflected_p * reflected_p);

  const Vec3f direction = reflects ? fma(2 * c1, normal, light.direction)
                                   : fma(std::fma(ratio, c1, -c2), normal, ratio * light.direction);
  const float out_s = reflects ? reflected_s : plane.e_s + reflected_s;
  const float out_p = reflects ? reflected_p : (plane.e_p + reflected_p) * ratio;
  return {reflects ? Process::fresnel_reflected : Process::refracted,
          {direction, normalized(fma(out_s, plane.s, out_p * cross(direction, plane.s)))}};
}

/// In place of a uniform number, these make `fresnel` reflect or refract if it can.
inline constexpr float force_reflection = 1e-30F, force_refraction = 2;

/// Fresnel's boundary as Geant4 has it: all of the field that is not s counts as p, with a positive
/// sign. Only total internal reflection keeps the sign.
AKTIS_FUNCTION Interaction unsigned_fresnel(const Light& light, const Vec3f& normal, float n1,
                                            float n2, float u) {
  const PlaneOfIncidence plane = plane_of_incidence(light, normal);
  const float e_p = norm(fma(-plane.e_s, plane.s, light.polarization));
  const Light positive_p{light.direction,
                         fma(plane.e_s, plane.s, e_p * cross(light.direction, plane.s))};
  const Interaction result = fresnel(positive_p, normal, n1, n2, u);
  if (result.process != Process::total_internal) return result;
  return {Process::total_internal, mirror(light, normal)};
}

}  // namespace aktis

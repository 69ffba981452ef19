// What happens to light at a face. Each `normal` is a unit vector that points against the light.
#pragma once

#include "core/math/random.hpp"
#include "core/model/process.hpp"
#include "core/physics/optics_view.hpp"

namespace aktis {

struct Interaction {
  Process process;
  Light light;
};

/// Kept above rounding, so that light reflected at a grazing angle truly turns away.
AKTIS_FUNCTION float incidence_cosine(const Light& light, const Vec3f& normal) {
  return min(max(-dot(light.direction, normal), 1e-6F), 1.F);
}

/// A perfect mirror: the field's tangential part changes sign, with no other shift of phase.
AKTIS_FUNCTION Light mirror(const Light& light, const Vec3f& normal) {
  return {fma(2 * incidence_cosine(light, normal), normal, light.direction),
          fma(2 * dot(light.polarization, normal), normal, -light.polarization)};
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

  const Vec3f side = cross(light.direction, normal);
  const Vec3f s = dot(side, side) > 1e-8F ? normalized(side) : light.polarization;
  const float e_s = dot(light.polarization, s);
  const float e_p = dot(light.polarization, cross(light.direction, s));
  const float reflected_s = e_s * std::fma(ratio, c1, -c2) / std::fma(ratio, c1, c2);
  const float reflected_p = e_p * std::fma(-ratio, c2, c1) / std::fma(ratio, c2, c1);
  const bool reflects = u < std::fma(reflected_s, reflected_s, reflected_p * reflected_p);

  const Vec3f direction = reflects ? fma(2 * c1, normal, light.direction)
                                   : fma(std::fma(ratio, c1, -c2), normal, ratio * light.direction);
  const float out_s = reflects ? reflected_s : e_s + reflected_s;
  const float out_p = reflects ? reflected_p : (e_p + reflected_p) * ratio;
  return {reflects ? Process::fresnel_reflected : Process::refracted,
          {direction, normalized(fma(out_s, s, out_p * cross(direction, s)))}};
}

/// The default surface. It returns `crossed` for light that goes on to the bare boundary.
AKTIS_FUNCTION Interaction default_surface(const OpticsView& optics, const SurfaceRecord& surface,
                                           const WavelengthBin& colour, const Light& light,
                                           const Vec3f& normal, const Uniforms& u) {
  const float detect = optics.value(surface.detect, colour);
  const float absorb = detect + optics.value(surface.absorb, colour);
  const float diffuse = absorb + optics.value(surface.diffuse, colour);
  const float specular = diffuse + optics.value(surface.specular, colour);
  // Probabilities that add up to 1 but for rounding leave nothing to pass.
  const float pick = specular > 1 - 1e-5F ? u.a * specular : u.a;
  if (pick < detect) return {Process::detected, light};
  if (pick < absorb) return {Process::surface_absorbed, light};
  if (pick < diffuse) return {Process::diffuse, lambertian(normal, u.b, u.c, u.d)};
  if (pick < specular) return {Process::specular, mirror(light, normal)};
  return {Process::crossed, light};
}

AKTIS_FUNCTION bool is_transmitted(Process process) {
  return process == Process::refracted || process == Process::crossed;
}

/// The surface first, if there is one, and then the boundary between the two media.
AKTIS_FUNCTION Interaction interact_at_boundary(const OpticsView& optics, std::uint32_t surface,
                                                CurveRef index_before, CurveRef index_beyond,
                                                const WavelengthBin& colour, const Light& light,
                                                const Vec3f& normal, const Uniforms& u) {
  Interaction outcome{Process::crossed, light};
  if (surface != none) {
    outcome = default_surface(optics, load(optics.surfaces[surface]), colour, light, normal, u);
  }
  if (outcome.process == Process::crossed) {
    outcome = fresnel(light, normal, optics.value(index_before, colour),
                      optics.value(index_beyond, colour), u.b);
  }
  if (outcome.process == Process::crossed || is_fate(outcome.process)) return outcome;
  return {outcome.process, renormalized(outcome.light)};
}

}  // namespace aktis

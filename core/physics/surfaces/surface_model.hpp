// What the models of surfaces beyond the default one share.
#pragma once

#include "core/physics/fresnel.hpp"
#include "core/physics/weight.hpp"

namespace aktis {

/// A photon at a face. A model changes it into the photon that leaves.
struct BoundaryState {
  Light light;
  Vec3f normal;  ///< against the light that arrives
  WavelengthBin wavelength;
  float n1 = 1, n2 = 1;
  Weight weight;
  bool same_medium = false;
  bool index_beyond = true;
};

/// The plane of incidence, and the field's components across it and in it.
struct Incidence {
  Vec3f s;
  float e_s, e_p;

  AKTIS_FUNCTION float mean(float for_s, float for_p) const {
    return std::fma(min(e_s * e_s, 1.F), for_s - for_p, for_p);
  }
};

AKTIS_FUNCTION Incidence incidence(const Light& light, const Vec3f& normal) {
  const Vec3f side = cross(light.direction, normal);
  const Vec3f s = dot(side, side) > 1e-8F ? normalized(side) : light.polarization;
  return {s, dot(light.polarization, s), dot(light.polarization, cross(light.direction, s))};
}

/// Fresnel's boundary as Geant4 has it: all of the field that is not s counts as p, and as
/// positive. Only total internal reflection keeps the sign.
AKTIS_FUNCTION Interaction unsigned_fresnel(const Light& light, const Vec3f& normal, float n1,
                                            float n2, float u) {
  const Incidence plane = incidence(light, normal);
  const float e_p = norm(fma(-plane.e_s, plane.s, light.polarization));
  const Light folded{light.direction,
                     fma(plane.e_s, plane.s, e_p * cross(light.direction, plane.s))};
  const Interaction outcome = fresnel(folded, normal, n1, n2, u);
  if (outcome.process != Process::total_internal) return outcome;
  return {Process::total_internal, mirror(light, normal)};
}

/// In place of a uniform number, these make `fresnel` reflect or refract if it can.
inline constexpr float surely_reflects = 1e-30F, surely_refracts = 2;

/// A surface takes the share `taken` of the light, and detects `efficiency` of that. Returns the
/// fate, or else `crossed`, with `u` made uniform in [0, 1 - taken].
AKTIS_FUNCTION Process take_share(float taken, float efficiency, Weight& weight, float& u) {
  taken = min(max(taken, 0.F), 1.F);
  const float kept = std::fma(taken, efficiency, 1 - taken);
  const float chance = weight.keep(kept);
  if (u >= chance) return Process::surface_absorbed;
  u *= kept / chance;
  return efficiency > 0 && taken > 0 && u >= 1 - taken ? Process::detected : Process::crossed;
}

/// Turns light that leaves along a face, to within rounding, a little to its side of it.
AKTIS_FUNCTION Light off_the_face(const Light& light, const Vec3f& normal) {
  const float height = dot(light.direction, normal);
  const float lift = std::fabs(height) >= 1e-6F ? 0 : height < 0 ? -1e-6F : 1e-6F;
  return renormalized(transverse(fma(lift, normal, light.direction), light.polarization));
}

/// Two neighbouring rows of an angle table, and a place between them.
struct BetweenRows {
  const AngleRecord *lower, *upper;
  float along;

  AKTIS_FUNCTION float value(const OpticsView& optics, CurveRef AngleRecord::*curve,
                             const WavelengthBin& colour) const {
    const float first = optics.value(lower->*curve, colour);
    return std::fma(along, optics.value(upper->*curve, colour) - first, first);
  }
};

AKTIS_FUNCTION float incidence_degrees(const BoundaryState& at) {
  return 57.29578F * arc_cosine(incidence_cosine(at.light, at.normal));
}

AKTIS_FUNCTION BetweenRows find_rows(const AngleRecord* row, float degrees) {
  AKTIS_NO_UNROLL
  for (std::uint32_t count = row->following + 1; count > 1;) {
    const std::uint32_t half = count / 2;
    const bool later = degrees >= row[half].angle;
    row += later ? half : 0;
    count = later ? count - half : half;
  }
  if (row->following == 0 || degrees <= row->angle) return {row, row, 0};
  return {row, row + 1, (degrees - row->angle) / (row[1].angle - row->angle)};
}

}  // namespace aktis

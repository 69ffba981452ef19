// What a surface model is, and the parts that the models share.
//
// A model is one type in one file of this folder, with an entry in SurfaceModel (surface.hpp). Its
// data members are the description, as checked input. It also has:
//
//   void fields(FieldVisitor&);          its config keys, with their defaults and checks
//   bool can_detect() const;             whether it detects any light, at any wavelength or angle
//   SurfaceProbabilities approximate(double wavelength) const;
//   template <class Tables>              adds its device record to the OpticsTables, and returns
//   std::uint32_t add_to(Tables&) const; what kernels then find in optics.surfaces[surface].record
//   static constexpr SurfaceSampling sampling;   with the device function that this names
#pragma once

#include "core/model/fields.hpp"
#include "core/physics/fresnel.hpp"
#include "core/physics/optics_view.hpp"
#include "core/physics/weight.hpp"

namespace aktis {

/// How a model is sampled, and so which static device function it has.
enum class SurfaceSampling {
  /// `OutcomeProbabilities probabilities(optics, surface, const BoundaryState&)`. The model only
  /// gives the probabilities of the standard outcomes.
  probabilities,
  /// `Process interact(optics, surface, BoundaryState&, Uniforms)`. The model does everything,
  /// refraction included, with one block of random numbers.
  direct,
  /// `Process interact(optics, surface, BoundaryState&, Uniforms, RandomStream)`. As `direct`, with
  /// further blocks. Its loops get an out-of-line function of their own.
  iterative,
  /// No run starts with it.
  refused,
};

/// A summary of a surface at one wavelength, for checks and pictures. The probabilities are those
/// at normal incidence between indices of 1, and the rest of the light goes on.
struct SurfaceProbabilities {
  double detect = 0, absorb = 0, diffuse = 0, specular = 0;
  /// A model sets these if it can detect or transmit where the numbers above say that it does not.
  bool detects_otherwise = false, transmits_otherwise = false;

  bool may_detect() const { return detects_otherwise || detect > 0; }
  /// With the same allowance for rounding as in transport.
  bool may_transmit() const {
    return transmits_otherwise || detect + absorb + diffuse + specular <= 1 - 1e-5;
  }
};

/// A photon at a face. A model turns it into the photon that leaves.
struct BoundaryState {
  Light light;
  Vec3f normal;  ///< a unit vector, against the incoming light
  WavelengthBin wavelength;
  float n1 = 1, n2 = 1;  ///< the refractive indices before and beyond the face
  PhotonWeight weight;
  bool same_medium = false;    ///< both sides are of one material
  bool next_has_index = true;  ///< if not, no light can enter the next medium

  AKTIS_FUNCTION float incidence_degrees() const {
    return 57.29578F * arc_cosine(incidence_cosine(light, normal));
  }
};

/// A surface absorbs the fraction `taken` of the light, and detects `efficiency` of that. Returns
/// the photon's fate, or else `crossed`, with `u` rescaled to be uniform in [0, 1 - taken].
AKTIS_FUNCTION Process sample_absorption(float taken, float efficiency, PhotonWeight& weight,
                                         float& u) {
  taken = min(max(taken, 0.F), 1.F);
  const float kept = std::fma(taken, efficiency, 1 - taken);
  const float survival = weight.attenuate(kept);
  if (u >= survival) return Process::surface_absorbed;
  u *= kept / survival;
  return efficiency > 0 && taken > 0 && u >= 1 - taken ? Process::detected : Process::crossed;
}

/// 1 - sum, or 0 if probabilities add up to 1 but for rounding.
AKTIS_FUNCTION float remaining_probability(float sum) { return sum > 1 - 1e-5F ? 0 : 1 - sum; }

/// These add up to 1. Light that is transmitted goes on to the bare boundary. Only the default
/// model can re-emit, since its record is the shifter.
struct OutcomeProbabilities {
  float detect, absorb, diffuse, specular, reemit, transmit;
};

/// Picks an outcome, and applies it if it is a reflection. Returns `crossed` for transmission.
AKTIS_FUNCTION Process sample_outcome(const OutcomeProbabilities& p, BoundaryState& state,
                                      Uniforms u) {
  const float specular = p.diffuse + p.specular;
  const float reemit = specular + p.reemit;
  const float left = reemit + p.transmit;
  const float taken = p.detect + p.absorb;
  const Process fate = sample_absorption(taken / (taken + left), taken > 0 ? p.detect / taken : 0,
                                         state.weight, u.a);
  if (is_fate(fate)) return fate;
  const float pick = min(u.a * (taken + left), (1 - 0x1p-23F) * left);
  if (pick >= specular) return pick < reemit ? Process::reemitted : Process::crossed;
  state.light = renormalized(pick < p.diffuse ? lambertian(state.normal, u.b, u.c, u.d)
                                              : mirror(state.light, state.normal));
  return pick < p.diffuse ? Process::diffuse : Process::specular;
}

/// Tilts light that leaves along a face, to within rounding, a little away from it.
AKTIS_FUNCTION Light tilted_off_face(const Light& light, const Vec3f& normal) {
  const float height = dot(light.direction, normal);
  const float lift = std::fabs(height) >= 1e-6F ? 0 : height < 0 ? -1e-6F : 1e-6F;
  const Vec3f direction = fma(lift, normal, light.direction), &field = light.polarization;
  const bool is_orthonormal = std::fabs(dot(direction, direction) - 1) +
                                  std::fabs(dot(field, field) - 1) +
                                  std::fabs(dot(direction, field)) <
                              1e-5F;
  return renormalized(is_orthonormal ? Light{direction, field} : transverse(direction, field));
}

}  // namespace aktis

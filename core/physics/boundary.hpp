// The full set of models at a face: core/physics/fresnel.hpp, and Geant4's surfaces, thin films,
// tables by angle, wavelength shifters and weights.
#pragma once

#include "core/physics/any_bulk.hpp"
#include "core/physics/surfaces/geant4_surface.hpp"

namespace aktis {

/// What a surface did.
struct SurfaceInteraction {
  Process process;
  Light light;
  float weight;
  bool meets_boundary;  ///< the light goes on to the bare boundary
};

/// Probabilities that add up to 1.
struct Shares {
  float detect, absorb, diffuse, specular, reemit, onward;
};

/// Returns `crossed` for light that goes on to the bare boundary.
AKTIS_FUNCTION Process pick_share(const Shares& shares, BoundaryState& at, Uniforms u) {
  const float diffuse = shares.diffuse;
  const float specular = diffuse + shares.specular;
  const float reemit = specular + shares.reemit;
  const float left = reemit + shares.onward;
  const float taken = shares.detect + shares.absorb;
  const Process fate =
      take_share(taken / (taken + left), taken > 0 ? shares.detect / taken : 0, at.weight, u.a);
  if (is_fate(fate)) return fate;
  const float pick = min(u.a * (taken + left), (1 - 0x1p-23F) * left);
  if (pick >= specular) return pick < reemit ? Process::reemitted : Process::crossed;
  at.light = renormalized(pick < diffuse ? lambertian(at.normal, u.b, u.c, u.d)
                                         : mirror(at.light, at.normal));
  return pick < diffuse ? Process::diffuse : Process::specular;
}

/// What the others leave of 1. As for the default surface, rounding leaves nothing.
AKTIS_FUNCTION float rest_of(float sum) { return sum > 1 - 1e-5F ? 0 : 1 - sum; }

AKTIS_FUNCTION Shares default_shares(const OpticsView& optics, std::uint32_t surface,
                                     const SurfaceModel& model, const WavelengthBin& colour) {
  const SurfaceRecord record = load(optics.surfaces[surface]);
  const float detect = optics.value(record.detect, colour);
  const float absorb = optics.value(record.absorb, colour);
  const float diffuse = optics.value(record.diffuse, colour);
  const float specular = optics.value(record.specular, colour);
  float again = 0;
  if (model.kind == SurfaceModel::Kind::shifter &&
      can_shift(optics.details[model.record], colour)) {
    again = optics.value(optics.components[model.record].probability, colour);
  }
  return {detect,   absorb * (1 - again), diffuse,
          specular, absorb * again,       rest_of(detect + absorb + diffuse + specular)};
}

AKTIS_FUNCTION Shares angle_shares(const OpticsView& optics, std::uint32_t first_row,
                                   const BoundaryState& at) {
  const BetweenRows rows = find_rows(optics.rows + first_row, incidence_degrees(at));
  const float detect = rows.value(optics, &AngleRecord::detect, at.wavelength);
  const float diffuse = rows.value(optics, &AngleRecord::diffuse, at.wavelength);
  const float specular = rows.value(optics, &AngleRecord::specular, at.wavelength);
  const float transmit = rows.value(optics, &AngleRecord::transmit, at.wavelength);
  return {detect, rest_of(detect + diffuse + specular + transmit), diffuse, specular, 0, transmit};
}

/// Light along `direction` whose components have been scaled by the two factors.
AKTIS_FUNCTION Light scaled_field(const Incidence& plane, const Vec3f& direction, float for_s,
                                  float for_p) {
  const Vec3f field =
      fma(for_s * plane.e_s, plane.s, for_p * plane.e_p * cross(direction, plane.s));
  return renormalized(transverse(direction, (1 / max(norm(field), 1e-15F)) * field));
}

/// Polarisation stays linear: the phase between s and p is rounded to 0 or pi.
AKTIS_FUNCTION Process thin_film(const OpticsView& optics, const FilmRecord& film,
                                 BoundaryState& at, Uniforms u) {
  const Responses r = film_response(
      at.n1, incidence_cosine(at.light, at.normal),
      {optics.value(film.real, at.wavelength), optics.value(film.imaginary, at.wavelength)},
      film.thickness / at.wavelength.nm, at.n2);
  const Incidence plane = incidence(at.light, at.normal);
  const Interaction bare = fresnel(at.light, at.normal, at.n1, at.n2, surely_refracts);
  const float reflected = plane.mean(r.s.reflectance(), r.p.reflectance());
  const float passed = film.transmissive && at.index_beyond && is_transmitted(bare.process)
                           ? plane.mean(r.s.transmittance, r.p.transmittance)
                           : 0;
  const float taken = rest_of(reflected + passed);
  const Process fate =
      take_share(taken, optics.value(film.efficiency, at.wavelength), at.weight, u.a);
  if (is_fate(fate)) return fate;
  if (passed > 0 && u.a >= reflected) {
    at.light = scaled_field(plane, bare.light.direction, std::sqrt(r.s.transmittance),
                            std::sqrt(r.p.transmittance));
    return Process::refracted;
  }
  if (u.a < reflected * optics.value(film.diffuse, at.wavelength)) {
    at.light = renormalized(lambertian(at.normal, u.b, u.c, u.d));
    return Process::diffuse;
  }
  const float in_phase =
      std::fma(r.s.amplitude.re, r.p.amplitude.re, r.s.amplitude.im * r.p.amplitude.im);
  const float for_p = std::sqrt(r.p.reflectance());
  at.light = scaled_field(plane, mirror(at.light, at.normal).direction,
                          std::sqrt(r.s.reflectance()), in_phase < 0 ? -for_p : for_p);
  return Process::specular;
}

AKTIS_COLD_FUNCTION SurfaceInteraction meet_geant4_surface(OpticsView optics, std::uint32_t record,
                                                           BoundaryState at, Uniforms u,
                                                           RandomStream draws) {
  const Process process = Geant4Boundary(optics, optics.geant4[record], at, draws).interact(u);
  return {process, at.light, at.weight.value, false};
}

/// Any surface that is not Geant4's.
AKTIS_COLD_FUNCTION SurfaceInteraction meet_own_surface(OpticsView optics, std::uint32_t surface,
                                                        BoundaryState at, Uniforms u) {
  const SurfaceModel model = optics.models[surface];
  const Process process =
      model.kind == SurfaceModel::Kind::film
          ? thin_film(optics, optics.films[model.record], at, u)
          : pick_share(model.kind == SurfaceModel::Kind::angles
                           ? angle_shares(optics, model.record, at)
                           : default_shares(optics, surface, model, at.wavelength),
                       at, u);
  return {process, at.light, at.weight.value, process == Process::crossed};
}

AKTIS_FUNCTION SurfaceInteraction meet_surface(const OpticsView& optics, std::uint32_t surface,
                                               const BoundaryState& at, const Uniforms& u,
                                               const RandomStream& draws) {
  const SurfaceModel model = optics.models[surface];
  if (model.kind == SurfaceModel::Kind::geant4) {
    return meet_geant4_surface(optics, model.record, at, u, draws);
  }
  if (model.kind != SurfaceModel::Kind::plain || optics.weighted) {
    return meet_own_surface(optics, surface, at, u);
  }
  const Interaction outcome = default_surface(optics, load(optics.surfaces[surface]), at.wavelength,
                                              at.light, at.normal, u);
  const bool onward = outcome.process == Process::crossed;
  return {outcome.process,
          onward || is_fate(outcome.process) ? at.light : renormalized(outcome.light), 1, onward};
}

AKTIS_FUNCTION Interaction bare_boundary(const BoundaryState& at, bool geant4_rules, float u) {
  if (!at.index_beyond) return {Process::surface_absorbed, at.light};
  if (at.same_medium || (at.n1 == at.n2 && !geant4_rules)) return {Process::crossed, at.light};
  const Interaction outcome = geant4_rules ? unsigned_fresnel(at.light, at.normal, at.n1, at.n2, u)
                                           : fresnel(at.light, at.normal, at.n1, at.n2, u);
  return {outcome.process, renormalized(outcome.light)};
}

/// As `interact_at_boundary`, and with the same bits at a face that needs no more. Light that is
/// `reemitted` goes to the side that its direction tells.
AKTIS_FUNCTION Process interact_at_any_boundary(const OpticsView& optics,
                                                const MediumRecord& medium, Photon& photon,
                                                std::uint32_t surface, std::uint32_t medium_beyond,
                                                const Vec3f& normal, const Uniforms& u,
                                                const RandomStream& draws, float& weight) {
  if ((medium.flags & MediumRecord::no_index) != 0) return Process::surface_absorbed;
  const MediumRecord& beyond = optics.media[medium_beyond];
  const BoundaryState at{photon.light,
                         normal,
                         photon.wavelength,
                         optics.value(medium.index, photon.wavelength),
                         optics.value(beyond.index, photon.wavelength),
                         Weight::of(optics.weighted, weight),
                         medium_beyond == photon.medium,
                         (beyond.flags & MediumRecord::no_index) == 0};
  if (surface != none) {
    const SurfaceInteraction verdict = meet_surface(optics, surface, at, u, draws);
    if (optics.weighted) weight = verdict.weight;
    photon.light = verdict.light;
    if (verdict.process == Process::reemitted) {
      shift(optics, optics.models[surface].record, photon, draws.block(RandomStream::emission));
      photon.light = off_the_face(photon.light, normal);
    }
    if (!verdict.meets_boundary) return verdict.process;
  }
  const Interaction outcome =
      bare_boundary(at, (medium.flags & MediumRecord::geant4_rules) != 0, u.b);
  photon.light = outcome.light;
  return outcome.process;
}

}  // namespace aktis

// The full set of processes inside a medium: core/physics/bulk.hpp, and Mie scattering, Geant4's
// wavelength shifting and weights.
#pragma once

#include "core/physics/bulk.hpp"
#include "core/physics/weight.hpp"

namespace aktis {

/// What the full set of models adds to a photon in a step.
struct StepEffects {
  float weight = 1;               ///< changes only if the run is weighted
  std::uint32_t secondaries = 0;  ///< 0, or how many photons (at least 2) take this one's place
  std::uint32_t shifter = 0;      ///< the component that emits them
};

/// The medium whose processes end flights. With weights, plain absorption acts along them instead.
AKTIS_FUNCTION MediumRecord as_sampled(const OpticsView& optics, MediumRecord medium) {
  if (optics.weighted) medium.absorption = optics.transparent;
  return medium;
}

/// The cosine in the Henyey-Greenstein distribution of mean g, in a form that holds at g = 0.
AKTIS_FUNCTION float henyey_greenstein(float g, float u) {
  const float below = std::fma(2 * g, u, 1 - g);
  if (below <= 0) return g;
  const float ratio = (1 + g) / below;
  return min(std::fma(2 * u * ratio * ratio, std::fma(g, u, 1 - g), -1.F), 1.F);
}

/// The new polarisation is the old one's projection across the new direction, with either sign.
AKTIS_COLD_FUNCTION Light mie_scatter(ComponentDetail mie, Light light, Uniforms u) {
  const bool forward = u.a < mie.forward_ratio;
  const float cosine = henyey_greenstein(forward ? mie.forward : mie.backward, u.b);
  const float sine = std::sqrt((1 - cosine) * (1 + cosine));
  const Vec3f direction = fma(forward ? cosine : -cosine, light.direction,
                              sine * random_perpendicular(light.direction, u.c));
  return renormalized(transverse(direction, u.d < 0.5F ? light.polarization : -light.polarization));
}

/// A wavelength from the part of a spectrum beyond the absorbed one. Where that part is dark,
/// Geant4 takes the end of the table.
AKTIS_FUNCTION float sample_beyond(const OpticsView& optics, SpectrumRef spectrum, float longest,
                                   float absorbed, float u) {
  const Span range = optics.beyond(spectrum, absorbed);
  if (range.last <= range.first) return longest;
  const float pick = min(std::fma(u, range.last - range.first, range.first), 1 - 0x1p-24F);
  return min(max(optics.sample(spectrum, pick), absorbed), longest);
}

/// Whether a component has any light to give for this wavelength.
AKTIS_FUNCTION bool can_shift(const ComponentDetail& detail, const WavelengthBin& absorbed) {
  return (detail.flags & ComponentDetail::cut_off) == 0 || absorbed.nm <= detail.longest;
}

struct Shifted {
  Light light;
  WavelengthBin wavelength;
  float delay;
};

AKTIS_COLD_FUNCTION Shifted shifted_light(OpticsView optics, std::uint32_t shifter, float absorbed,
                                          Uniforms u) {
  const ComponentRecord& component = optics.components[shifter];
  const ComponentDetail& detail = optics.details[shifter];
  const float wavelength =
      (detail.flags & ComponentDetail::cut_off) != 0
          ? sample_beyond(optics, component.spectrum, detail.longest, absorbed, u.d)
          : optics.sample(component.spectrum, u.d);
  const bool fixed = (detail.flags & ComponentDetail::fixed_delay) != 0;
  return {isotropic(u.a, u.b, u.c), optics.find_bin(wavelength),
          component.decay_time * (fixed ? 1 : exponential(u.open))};
}

/// As `reemit`, for any component.
AKTIS_FUNCTION void shift(const OpticsView& optics, std::uint32_t shifter, Photon& photon,
                          const Uniforms& u) {
  const Shifted shifted = shifted_light(optics, shifter, photon.wavelength.nm, u);
  photon.light = shifted.light;
  photon.wavelength = shifted.wavelength;
  photon.time += shifted.delay;
}

/// How many photons a component gives for one that it has absorbed.
AKTIS_FUNCTION std::uint32_t photons_out(const OpticsView& optics, std::uint32_t shifter,
                                         const WavelengthBin& colour, float u,
                                         const RandomStream& draws, float& weight) {
  const ComponentDetail& detail = optics.details[shifter];
  Weight lowered = Weight::of(optics.weighted, weight);
  const float chance = lowered.keep(optics.value(optics.components[shifter].probability, colour));
  if (u >= chance || !can_shift(detail, colour)) return 0;
  if (optics.weighted) weight = lowered.value;
  return (detail.flags & ComponentDetail::poisson) != 0 ? poisson(detail.mean_photons, draws) : 1;
}

/// As `interact_in_bulk`, and with the same bits in a medium that needs no more.
AKTIS_FUNCTION Process interact_in_any_bulk(const OpticsView& optics, const MediumRecord& whole,
                                            Photon& photon, const Uniforms& u,
                                            const RandomStream& draws, StepEffects& effects) {
  const MediumRecord medium = as_sampled(optics, whole);
  const float pick = u.a * total_attenuation(optics, medium, photon.wavelength);
  const float absorption = optics.attenuation(medium.absorption, photon.wavelength);
  if (pick < absorption) return Process::bulk_absorbed;

  const ComponentRecord* component =
      pick_component(optics, medium, photon.wavelength, pick,
                     absorption + optics.attenuation(medium.rayleigh, photon.wavelength));
  const Uniforms v = draws.block(RandomStream::emission);
  if (component == nullptr) {
    // Geant4 draws the sign, on which its boundaries then depend. The light is stored once, as nvcc
    // 12.9 reads a stale polarisation if it is stored and then changed.
    const bool flips = (medium.flags & MediumRecord::geant4_rules) != 0 && u.b < 0.5F;
    const Light light = renormalized(rayleigh_scatter(photon.light, v));
    photon.light = {light.direction, (flips ? -1.F : 1.F) * light.polarization};
    return Process::rayleigh;
  }
  const auto index = static_cast<std::uint32_t>(component - optics.components);
  if ((optics.details[index].flags & ComponentDetail::mie) != 0) {
    photon.light = mie_scatter(optics.details[index], photon.light, v);
    return Process::mie;
  }
  const std::uint32_t count =
      photons_out(optics, index, photon.wavelength, u.b, draws, effects.weight);
  if (count == 0) return Process::bulk_absorbed;
  if (count == 1) {
    shift(optics, index, photon, v);
  } else {
    effects.secondaries = count;
    effects.shifter = index;
  }
  return Process::reemitted;
}

}  // namespace aktis

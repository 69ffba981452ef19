// Interactions inside a medium: absorption, scattering and wavelength shifting. `Features` is one
// of the types in optics_features.hpp.
#pragma once

#include "core/math/poisson.hpp"
#include "core/physics/optics_features.hpp"
#include "core/physics/photon.hpp"
#include "core/physics/weight.hpp"

namespace aktis {

/// The photon's weight and secondaries after a step. BasicOptics leaves these untouched.
struct StepEffects {
  float weight = 1;               ///< changes only in a weighted run
  std::uint32_t secondaries = 0;  ///< 0, or how many photons (at least 2) take this one's place
  std::uint32_t shifter = 0;      ///< the component that emits the secondaries
};

/// The medium with only the processes that end a step. In a weighted run that leaves out plain
/// absorption, which lowers the weight continuously instead.
template <class Features>
AKTIS_FUNCTION MediumRecord discrete_processes(const OpticsView& optics, MediumRecord medium) {
  if (Features::weights && optics.weighted) medium.absorption = optics.transparent;
  return medium;
}

/// The sum of all processes' reciprocal lengths, in 1/mm.
AKTIS_FUNCTION float total_attenuation(const OpticsView& optics, const MediumRecord& medium,
                                       const WavelengthBin& wavelength) {
  float total = optics.attenuation(medium.absorption, wavelength) +
                optics.attenuation(medium.rayleigh, wavelength);
  AKTIS_NO_UNROLL
  for (std::uint32_t i = 0; i < medium.components; ++i) {
    const ComponentRecord& component = optics.components[medium.first_component + i];
    total += optics.attenuation(component.absorption, wavelength);
  }
  return total;
}

/// Dipole scattering. The density of the cosine m between the new direction and the old
/// polarisation is 3/4 (1 - m^2), which is that of the median of three uniform numbers on [-1, 1].
/// The new polarisation is the old one's projection across the new direction.
AKTIS_FUNCTION Light rayleigh_scatter(const Light& light, const Uniforms& u) {
  const float median = max(min(u.a, u.b), min(max(u.a, u.b), u.c));
  const float cosine = std::fma(2.F, median, 0x1p-24F - 1);
  const float sine = std::sqrt((1 - cosine) * (1 + cosine));
  const Vec3f radial = random_perpendicular(light.polarization, u.d);
  return {fma(cosine, light.polarization, sine * radial),
          fma(sine, light.polarization, -cosine * radial)};
}

/// Samples the Henyey-Greenstein cosine with mean g, in a form that holds at g = 0 too.
AKTIS_FUNCTION float henyey_greenstein(float g, float u) {
  const float denominator = std::fma(2 * g, u, 1 - g);
  if (denominator <= 0) return g;
  const float ratio = (1 + g) / denominator;
  return min(std::fma(2 * u * ratio * ratio, std::fma(g, u, 1 - g), -1.F), 1.F);
}

/// The new polarisation is the old one's projection across the new direction, with either sign.
AKTIS_COLD_FUNCTION Light mie_scatter(ComponentOptions mie, Light light, Uniforms u) {
  const bool forward = u.a < mie.forward_ratio;
  const float cosine = henyey_greenstein(forward ? mie.forward : mie.backward, u.b);
  const float sine = std::sqrt((1 - cosine) * (1 + cosine));
  const Vec3f direction = fma(forward ? cosine : -cosine, light.direction,
                              sine * random_perpendicular(light.direction, u.c));
  return renormalized(transverse(direction, u.d < 0.5F ? light.polarization : -light.polarization));
}

/// A wavelength from the part of a spectrum above the absorbed wavelength. If that part has no
/// light, Geant4 takes `longest`, the end of the table.
AKTIS_FUNCTION float sample_above(const OpticsView& optics, SpectrumRef spectrum, float longest,
                                  float absorbed, float u) {
  const Endpoints range = optics.quantiles_above(spectrum, absorbed);
  if (range.last <= range.first) return longest;
  const float pick = min(std::fma(u, range.last - range.first, range.first), 1 - 0x1p-24F);
  return min(max(optics.sample(spectrum, pick), absorbed), longest);
}

/// Replaces absorbed light with isotropic, unpolarised light from a shifter. Returns the delay.
AKTIS_FUNCTION float sample_reemission(const OpticsView& optics, const ComponentRecord& shifter,
                                       const ComponentOptions& options, const Uniforms& u,
                                       Light& light, WavelengthBin& wavelength) {
  light = isotropic(u.a, u.b, u.c);
  wavelength = optics.find_bin(
      (options.flags & ComponentOptions::cut_off) != 0
          ? sample_above(optics, shifter.spectrum, options.longest, wavelength.nm, u.d)
          : optics.sample(shifter.spectrum, u.d));
  const bool fixed = (options.flags & ComponentOptions::fixed_delay) != 0;
  return shifter.decay_time * (fixed ? 1 : exponential(u.open));
}

struct ReemittedLight {
  Light light;
  WavelengthBin wavelength;
  float delay;
};

AKTIS_COLD_FUNCTION ReemittedLight reemit_out_of_line(OpticsView optics, std::uint32_t shifter,
                                                      float absorbed, Uniforms u) {
  ReemittedLight out{{}, {absorbed}, 0};
  out.delay = sample_reemission(optics, optics.components[shifter], optics.options[shifter], u,
                                out.light, out.wavelength);
  return out;
}

/// Turns a photon that `shifter` has absorbed into one that it emits. With options, the sampling is
/// too long to inline at each of its uses.
template <class Features>
AKTIS_FUNCTION void reemit(const OpticsView& optics, const ComponentRecord& shifter, Photon& photon,
                           const Uniforms& u) {
  if constexpr (Features::shifter_options) {
    const ReemittedLight out =
        reemit_out_of_line(optics, optics.index_of(shifter), photon.wavelength.nm, u);
    photon.light = out.light;
    photon.wavelength = out.wavelength;
    photon.time += out.delay;
  } else {
    photon.time += sample_reemission(optics, shifter, {}, u, photon.light, photon.wavelength);
  }
}

AKTIS_COLD_FUNCTION std::uint32_t draw_poisson(float mean, RandomStream draws) {
  return static_cast<std::uint32_t>(
      poisson_number(mean, [&](std::uint32_t i) { return draws.block(draws.last + 1 + i); }));
}

/// How many photons a shifter emits for one that it has absorbed.
template <class Features>
AKTIS_FUNCTION std::uint32_t photons_reemitted(const OpticsView& optics,
                                               const ComponentRecord& shifter,
                                               const WavelengthBin& absorbed, float u,
                                               const RandomStream& draws, float& weight) {
  const bool weighted = Features::weights && optics.weighted;
  PhotonWeight lowered = PhotonWeight::of(weighted, weight);
  const float probability = optics.value(shifter.probability, absorbed);
  if (u >= (Features::weights ? lowered.attenuate(probability) : probability)) return 0;
  const ComponentOptions& options = optics.options[optics.index_of(shifter)];
  if (Features::shifter_options && !options.can_emit(absorbed)) return 0;
  if (weighted) weight = lowered.value;
  const bool poisson =
      Features::shifter_options && (options.flags & ComponentOptions::poisson) != 0;
  return poisson ? draw_poisson(options.mean_photons, draws) : 1;
}

/// The component in whose interval of attenuation `pick` lies, where the first interval starts at
/// `sum`. Null if `pick` is below that.
AKTIS_FUNCTION const ComponentRecord* pick_component(const OpticsView& optics,
                                                     const MediumRecord& medium,
                                                     const WavelengthBin& wavelength, float pick,
                                                     float sum) {
  const ComponentRecord* component = nullptr;
  AKTIS_NO_UNROLL
  for (std::uint32_t i = 0; i < medium.components && pick >= sum; ++i) {
    component = &optics.components[medium.first_component + i];
    sum += optics.attenuation(component->absorption, wavelength);
  }
  return component;
}

/// Picks a process in proportion to its attenuation, and applies it to a photon at the end of its
/// free path. `u` is block 0 of the step.
template <class Features>
AKTIS_FUNCTION Process interact_in_bulk(const OpticsView& optics, const MediumRecord& whole_medium,
                                        Photon& photon, const Uniforms& u,
                                        const RandomStream& draws, StepEffects& effects) {
  const MediumRecord medium = discrete_processes<Features>(optics, whole_medium);
  const float pick = u.a * total_attenuation(optics, medium, photon.wavelength);
  float sum = optics.attenuation(medium.absorption, photon.wavelength);
  if (pick < sum) return Process::bulk_absorbed;

  sum += optics.attenuation(medium.rayleigh, photon.wavelength);
  const ComponentRecord* component = pick_component(optics, medium, photon.wavelength, pick, sum);
  const bool is_mie =
      Features::mie && component != nullptr &&
      (optics.options[optics.index_of(*component)].flags & ComponentOptions::mie) != 0;
  if (component != nullptr && !is_mie) {
    const std::uint32_t count = photons_reemitted<Features>(optics, *component, photon.wavelength,
                                                            u.b, draws, effects.weight);
    if (count == 0) return Process::bulk_absorbed;
    if (Features::shifter_options && count > 1) {
      effects.secondaries = count;
      effects.shifter = optics.index_of(*component);
      return Process::reemitted;
    }
  }

  const Uniforms v = draws.block<Features::shared_generator>(RandomStream::emission);
  if (is_mie) {
    photon.light = mie_scatter(optics.options[optics.index_of(*component)], photon.light, v);
    return Process::mie;
  }
  if (component != nullptr) {
    reemit<Features>(optics, *component, photon, v);
    return Process::reemitted;
  }
  // The light is stored once: nvcc 12.9 reads a stale polarisation if it is stored, then changed.
  Light light = renormalized(rayleigh_scatter(photon.light, v));
  if constexpr (Features::medium_flags) {
    // Geant4 draws the sign of the polarisation, on which its boundaries then depend.
    const bool flips = (medium.flags & MediumRecord::geant4_rules) != 0 && u.b < 0.5F;
    light.polarization = (flips ? -1.F : 1.F) * light.polarization;
  }
  photon.light = light;
  return Process::rayleigh;
}

}  // namespace aktis

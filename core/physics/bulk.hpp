// What happens to light inside a medium.
#pragma once

#include "core/physics/photon.hpp"

namespace aktis {

/// The sum of all processes' reciprocal lengths, in 1/mm.
AKTIS_FUNCTION float total_attenuation(const OpticsView& optics, const MediumRecord& medium,
                                       const WavelengthBin& colour) {
  float total =
      optics.attenuation(medium.absorption, colour) + optics.attenuation(medium.rayleigh, colour);
  AKTIS_NO_UNROLL
  for (std::uint32_t i = 0; i < medium.components; ++i) {
    total += optics.attenuation(optics.components[medium.first_component + i].absorption, colour);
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

/// Isotropic and unpolarised, from the component's whole spectrum, after an exponential delay.
AKTIS_FUNCTION void reemit(const OpticsView& optics, const ComponentRecord& component,
                           Photon& photon, const Uniforms& u) {
  photon.light = isotropic(u.a, u.b, u.c);
  photon.wavelength = optics.find_bin(optics.sample(component.spectrum, u.d));
  photon.time += component.decay_time * exponential(u.open);
}

/// The component whose share holds `pick`, where those shares start at `sum`; null below that.
AKTIS_FUNCTION const ComponentRecord* pick_component(const OpticsView& optics,
                                                     const MediumRecord& medium,
                                                     const WavelengthBin& colour, float pick,
                                                     float sum) {
  const ComponentRecord* component = nullptr;
  AKTIS_NO_UNROLL
  for (std::uint32_t i = 0; i < medium.components && pick >= sum; ++i) {
    component = &optics.components[medium.first_component + i];
    sum += optics.attenuation(component->absorption, colour);
  }
  return component;
}

/// Picks a process in proportion to its attenuation. `more()` gives further uniform numbers.
template <class More>
AKTIS_FUNCTION Process interact_in_bulk(const OpticsView& optics, const MediumRecord& medium,
                                        Photon& photon, const Uniforms& u, const More& more) {
  const float pick = u.a * total_attenuation(optics, medium, photon.wavelength);
  float sum = optics.attenuation(medium.absorption, photon.wavelength);
  if (pick < sum) return Process::bulk_absorbed;

  sum += optics.attenuation(medium.rayleigh, photon.wavelength);
  const ComponentRecord* component = pick_component(optics, medium, photon.wavelength, pick, sum);
  if (component != nullptr && u.b >= optics.value(component->probability, photon.wavelength)) {
    return Process::bulk_absorbed;
  }
  const Uniforms v = more();
  if (component != nullptr) {
    reemit(optics, *component, photon, v);
    return Process::reemitted;
  }
  photon.light = renormalized(rayleigh_scatter(photon.light, v));
  return Process::rayleigh;
}

}  // namespace aktis

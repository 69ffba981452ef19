// Scintillation, as in Geant4's G4Scintillation.
#pragma once

#include "core/math/poisson.hpp"
#include "core/model/material.hpp"
#include "core/model/source.hpp"
#include "core/physics/optics_view.hpp"

namespace aktis {

inline constexpr std::uint32_t particle_kinds = static_cast<std::uint32_t>(Particle::ion) + 1;

/// By PDG code. A neutron counts as an ion, since its light is that of recoiling nuclei.
AKTIS_FUNCTION Particle particle_kind(std::int32_t code) {
  switch (code) {
    case 2212:
      return Particle::proton;
    case 1000010020:
      return Particle::deuteron;
    case 1000010030:
      return Particle::triton;
    case 1000020040:
      return Particle::alpha;
    default:
      return code == 2112 || code >= 1000000000 ? Particle::ion : Particle::electron;
  }
}

inline constexpr std::int32_t gamma_code = 22;

/// By PDG code: the gamma, neutrinos, and the neutral hadrons that live long enough to be tracked.
AKTIS_FUNCTION bool is_neutral_particle(std::int32_t code) {
  switch (code) {
    case gamma_code:
    case 111:
    case 130:
    case 310:
      return true;
    default:
      break;
  }
  const auto is = [code](std::int32_t particle) { return code == particle || code == -particle; };
  return is(12) || is(14) || is(16) || is(311) || is(2112) || is(3122) || is(3212) || is(3322);
}

AKTIS_FUNCTION bool is_neutral(const ParticleStep& step) {
  return step.charge == 0 || is_neutral_particle(step.particle);
}

/// A material's response to one kind of particle.
struct Scintillator {
  double yield = 0, birks = 0, resolution_scale = 1;
  std::uint32_t first_component = 0, components = 0;  ///< 0 if it does not scintillate
  std::uint32_t first_point = 0, points = 0;          ///< its photons by kinetic energy, if given
  /// With Birks' law: the table of photons by a gamma's deposit, followed by one of the same length
  /// for a nuclear recoil's.
  std::uint32_t first_neutral = 0, neutral_points = 0;

  AKTIS_FUNCTION bool quenches_by_range(const ParticleStep& step) const {
    return points == 0 && neutral_points > 0 && is_neutral_particle(step.particle);
  }
};

struct YieldPoint {
  double energy, photons;
};

/// One component of a scintillator's light. Its delay is the sum of two exponential ones, with the
/// means `decay` and `onset`. With 1 / onset = 1 / rise + 1 / decay, the delay's density goes as
/// exp(-t / decay) (1 - exp(-t / rise)).
struct alignas(16) DecayComponent {
  SpectrumRef spectrum;
  float decay = 0, onset = 0;
  float cumulative = 1;  ///< the probability of this component and those before it
};

AKTIS_FUNCTION double path_length(const ParticleStep& step) {
  return step.length > 0 ? step.length : norm(step.end - step.start);
}

struct ScintillationView {
  const Scintillator* scintillators = nullptr;
  const YieldPoint* points = nullptr;
  const DecayComponent* components = nullptr;

  AKTIS_FUNCTION const Scintillator& of(std::uint32_t material, std::int32_t particle) const {
    return scintillators[material * particle_kinds +
                         static_cast<std::uint32_t>(particle_kind(particle))];
  }

  /// The mean number of photons of a whole step. Birks' law is E / (1 + kB E / length), with a
  /// charged particle's path, or with the range of what a neutral particle sets in motion.
  AKTIS_FUNCTION double mean_photons(const Scintillator& medium, const ParticleStep& step) const {
    if (medium.points > 0) {
      const double kinetic = max(step.kinetic_energy, step.energy);
      const YieldPoint* table = points + medium.first_point;
      return max(photons_at(table, medium.points, kinetic) -
                     photons_at(table, medium.points, kinetic - step.energy),
                 0.0);
    }
    if (medium.quenches_by_range(step)) {
      const std::uint32_t skipped = step.particle == gamma_code ? 0 : medium.neutral_points;
      return photons_at(points + medium.first_neutral + skipped, medium.neutral_points,
                        step.energy);
    }
    const double length = step.charge != 0 ? path_length(step) : 0;
    return medium.yield * step.energy / (length > 0 ? 1 + medium.birks * step.energy / length : 1);
  }

  AKTIS_FUNCTION DecayComponent pick_component(std::uint32_t first, std::uint32_t count,
                                               float u) const {
    std::uint32_t i = first;
    while (i + 1 < first + count && u >= components[i].cumulative) ++i;
    return load(components[i]);
  }

 private:
  /// Interpolates linearly: from the origin to the first point, between the points, and beyond the
  /// last along the last interval.
  AKTIS_FUNCTION static double photons_at(const YieldPoint* table, std::uint32_t count,
                                          double energy) {
    if (energy < table[0].energy) return table[0].photons * energy / table[0].energy;
    AKTIS_EXPECT(count >= 2);
    const std::uint32_t low = partition_index(
        0U, count - 2, [&](std::uint32_t i) { return table[i + 1].energy <= energy; });
    const YieldPoint a = table[low], b = table[low + 1];
    return a.photons + (b.photons - a.photons) * (energy - a.energy) / (b.energy - a.energy);
  }
};

/// Draws a number of photons: Poisson up to a mean of 10, and above that a Gaussian number with the
/// width `resolution_scale` sqrt(mean), rounded and at least 0.
template <class Draw>
AKTIS_FUNCTION std::uint64_t scintillation_number(double mean, double resolution_scale,
                                                  const Draw& draw) {
  if (mean <= 10) return poisson_number(mean, draw);
  const Uniforms u = draw(0U);
  const double number = mean + resolution_scale * std::sqrt(mean) * gaussian(u.open, u.a) + 0.5;
  return static_cast<std::uint64_t>(min(max(number, 0.0), 0x1p62));
}

}  // namespace aktis

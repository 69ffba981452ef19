// Sub-steps: the pieces of a particle's step that lie in one volume and one medium. Set-up cuts
// each step into sub-steps and draws their photon counts, so that making a photon needs no
// navigation.
#pragma once

#include "core/physics/emission/cherenkov.hpp"
#include "core/physics/emission/scintillation.hpp"
#include "geometry/navigation/locate/locator_grid.hpp"

namespace aktis {

/// The kinds of light. The arrays of means and of counts have one entry for each sub-step and kind.
enum LightKind : std::uint32_t { cherenkov_light, scintillation_light, light_kinds };

struct alignas(16) SubStep {
  Vec3d origin;
  double time, duration;  ///< of the whole step
  Vec3f direction;
  float length;
  SpeedRamp beta;  ///< of the whole step
  float from, to;  ///< as fractions of the step
  std::uint32_t volume, medium;
  std::uint32_t material;  ///< the material that makes the light; none outside the world
  std::uint32_t first_component, components;
  std::uint32_t event;
  std::int32_t track;

  AKTIS_FUNCTION SpeedRamp local_beta() const { return {beta.at(from), beta.at(to)}; }

  AKTIS_FUNCTION Vec3d position_at(float along) const {
    return fma(double{along * length}, cast<double>(direction), origin);
  }

  /// The time at the fraction `along` of this sub-step. The elapsed time is proportional to the
  /// distance covered, divided by the mean of the speeds at its two ends.
  AKTIS_FUNCTION double time_at(float along) const {
    const float f = std::fma(along, to - from, from);
    const float part =
        beta.first > 0 ? f * (beta.first + beta.last) / (beta.first + beta.at(f)) : f;
    return std::fma(double{part}, duration, time);
  }
};

/// The tables and switches that determine the light of steps.
struct StepPhysics {
  CherenkovView cherenkov;
  ScintillationView scintillation;
  OpticsView spectra;
  bool wanted[light_kinds];

  AKTIS_FUNCTION static std::uint32_t given_count(const ParticleStep& step, std::uint32_t kind) {
    return kind == cherenkov_light ? step.cherenkov_photons : step.scintillation_photons;
  }

  AKTIS_FUNCTION bool may_emit(const ParticleStep& step, std::uint32_t kind) const {
    const std::uint32_t given = given_count(step, kind);
    if (!wanted[kind] || given != none) return wanted[kind] && given > 0;
    return kind == cherenkov_light ? !is_neutral(step) && max(step.start_beta, step.end_beta) > 0
                                   : step.energy > 0;
  }

  /// The mean photon count of a sub-step. If the step's count is given, this is only a weight for
  /// sharing that count among its sub-steps.
  AKTIS_FUNCTION double mean(const ParticleStep& step, const SubStep& substep,
                             std::uint32_t kind) const {
    if (substep.material == none || !may_emit(step, kind)) return 0;
    const bool given = given_count(step, kind) != none;
    const double share = double{substep.to} - substep.from;
    if (kind == cherenkov_light) {
      return share * cherenkov.yield(cherenkov.radiators[substep.material], substep.local_beta()) *
             (given ? 1 : path_length(step) * step.charge * step.charge);
    }
    if (substep.components == 0) return 0;
    if (given && (step.medium != none || step.energy == 0)) return share;
    return share *
           scintillation.mean_photons(scintillation.of(substep.material, step.particle), step);
  }

  /// An estimate of the Cherenkov photons that a sub-step lacks because its material's refractive
  /// index is a plain number: those that this index would give between 300 and 600 nm.
  AKTIS_FUNCTION double omitted_cherenkov(const ParticleStep& step, const SubStep& substep) const {
    constexpr double band = hc / 300 - hc / 600;
    const Radiator& radiator = cherenkov.radiators[substep.material];
    const SpeedRamp beta = substep.local_beta();
    const double slow = min(beta.first, beta.last), fast = max(beta.first, beta.last);
    if (radiator.bins > 0 || fast * fast <= radiator.threshold) return 0;
    if (!may_emit(step, cherenkov_light)) return 0;
    const double share = double{substep.to} - substep.from;
    if (step.cherenkov_photons != none) return share * step.cherenkov_photons;
    const double from = max(slow, std::sqrt(radiator.threshold));
    const double radiating = from > slow ? (fast - from) / (fast - slow) : 1;
    return share * radiating * path_length(step) * step.charge * step.charge * frank_tamm * band *
           (1 - radiator.threshold / (from * fast));
  }
};

/// The geometry of a sub-step. `to` is the fraction of the step at which it ends.
struct StepCut {
  Location start;
  float length, to;
};

AKTIS_FUNCTION Vec3f direction_of(const ParticleStep& step) {
  const Vec3d chord_vector = step.end - step.start;
  return dot(chord_vector, chord_vector) > 1e-200 ? cast<float>(normalized(chord_vector))
                                                  : generic_direction();
}

/// Calls `take(cut)` for each sub-step of a step, and at least once. A neutral particle has one
/// sub-step of no length, at the end of its step.
template <class Take>
AKTIS_FUNCTION void cut_step(const GeometryView& geometry, const LocatorGrid& locator_grid,
                             const ParticleStep& step, const Take& take) {
  const double chord = norm(step.end - step.start);
  const Vec3f direction = direction_of(step);
  const bool neutral = is_neutral(step);
  const Location start = locator_grid.find(geometry, neutral ? step.end : step.start,
                                           neutral ? -direction : direction);
  StepCut pending{start, 0, 1};
  follow_line(geometry, start, direction, neutral ? 0 : chord - norm(start.position - step.start),
              [&](const Location& at, double distance, double length) {
                if (length <= 2 * surface_tolerance(geometry)) return true;
                if (pending.length > 0) take(pending);
                // Rounded down, so that no photon lies beyond the face at its end.
                pending = {at, static_cast<float>(length * (1 - 0x1p-23)),
                           static_cast<float>(min((distance + length) / chord, 1.0))};
                return true;
              });
  pending.to = 1;
  take(pending);
}

AKTIS_FUNCTION SubStep make_substep(const StepPhysics& physics, const ParticleStep& step,
                                    const StepCut& cut, float from, std::uint32_t volume,
                                    double delay) {
  const double time = is_neutral(step) ? step.end_time : step.start_time;
  const std::uint32_t here = volume != none ? cut.start.medium : none;
  SubStep substep{cut.start.position,
                  time + delay,
                  step.end_time - time,
                  direction_of(step),
                  cut.length,
                  {step.start_beta, step.end_beta},
                  from,
                  cut.to,
                  volume,
                  cut.start.medium,
                  step.medium != none ? step.medium : here,
                  0,
                  0,
                  step.event,
                  step.track};
  if (substep.material == none) return substep;
  const Scintillator& scintillator = physics.scintillation.of(substep.material, step.particle);
  const bool all = step.component == none;
  substep.first_component = scintillator.first_component + (all ? 0 : step.component);
  substep.components = all                                        ? scintillator.components
                       : step.component < scintillator.components ? 1
                                                                  : 0;
  return substep;
}

}  // namespace aktis

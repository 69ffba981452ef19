// The light of particles' steps. Set-up cuts each step into stretches that lie in one volume and
// medium, and draws their numbers of photons; a photon then needs nothing from the geometry.
#pragma once

#include "core/physics/emission/cherenkov.hpp"
#include "core/physics/emission/scintillation.hpp"
#include "geometry/navigation/locate/locator_grid.hpp"

namespace aktis {

/// Each stretch has one entry of each in the arrays of means and of counts.
enum Radiation : std::uint32_t { cherenkov_light, scintillation_light, radiations };

struct alignas(16) Stretch {
  Vec3d origin;
  double time, duration;  ///< of the whole step
  Vec3f direction;
  float length;
  SpeedRamp beta;  ///< of the whole step
  float from, to;  ///< as parts of the step
  std::uint32_t volume, medium;
  std::uint32_t material;  ///< that gives the light; none outside the world
  std::uint32_t first_component, components;
  std::uint32_t event;
  std::int32_t track;

  AKTIS_FUNCTION SpeedRamp own_beta() const { return {beta.at(from), beta.at(to)}; }

  AKTIS_FUNCTION Vec3d position_at(float along) const {
    return fma(double{along * length}, cast<double>(direction), origin);
  }

  /// The time so far goes as the way over the mean of the speeds at its ends.
  AKTIS_FUNCTION double time_at(float along) const {
    const float f = std::fma(along, to - from, from);
    const float part =
        beta.first > 0 ? f * (beta.first + beta.last) / (beta.first + beta.at(f)) : f;
    return std::fma(double{part}, duration, time);
  }
};

/// What turns steps into light.
struct StepPhysics {
  CherenkovView cherenkov;
  ScintillationView scintillation;
  OpticsView spectra;
  bool wanted[radiations];

  AKTIS_FUNCTION static std::uint32_t given_count(const ParticleStep& step, std::uint32_t kind) {
    return kind == cherenkov_light ? step.cherenkov_photons : step.scintillation_photons;
  }

  AKTIS_FUNCTION bool may_give(const ParticleStep& step, std::uint32_t kind) const {
    const std::uint32_t given = given_count(step, kind);
    if (!wanted[kind] || given != none) return wanted[kind] && given > 0;
    return kind == cherenkov_light ? !is_neutral(step) && max(step.start_beta, step.end_beta) > 0
                                   : step.energy > 0;
  }

  /// The mean number of a stretch's photons. If the step's number is given, it is only a weight.
  AKTIS_FUNCTION double mean(const ParticleStep& step, const Stretch& stretch,
                             std::uint32_t kind) const {
    if (stretch.material == none || !may_give(step, kind)) return 0;
    const bool given = given_count(step, kind) != none;
    const double share = double{stretch.to} - stretch.from;
    if (kind == cherenkov_light) {
      return share * cherenkov.yield(cherenkov.radiators[stretch.material], stretch.own_beta()) *
             (given ? 1 : path_length(step) * step.charge * step.charge);
    }
    if (stretch.components == 0) return 0;
    if (given && (step.medium != none || step.energy == 0)) return share;
    return share *
           scintillation.mean_photons(scintillation.of(stretch.material, step.particle), step);
  }
};

/// A stretch, as the geometry knows it.
struct Cut {
  Location start;
  float length, to;
};

AKTIS_FUNCTION Vec3f direction_of(const ParticleStep& step) {
  const Vec3d way = step.end - step.start;
  return dot(way, way) > 1e-200 ? cast<float>(normalized(way)) : generic_direction();
}

/// Calls `take(cut)` for each stretch of a step: at least once. A neutral particle gives all its
/// light where its step ends.
template <class Take>
AKTIS_FUNCTION void cut_step(const GeometryView& geometry, const LocatorGrid& locator_grid,
                             const ParticleStep& step, const Take& take) {
  const double chord = norm(step.end - step.start);
  const Vec3f direction = direction_of(step);
  const bool neutral = is_neutral(step);
  const Location start = locator_grid.find(geometry, neutral ? step.end : step.start,
                                           neutral ? -direction : direction);
  Cut held{start, 0, 1};
  follow_line(geometry, start, direction, neutral ? 0 : chord - norm(start.position - step.start),
              [&](const Location& at, double distance, double length) {
                if (length <= 2 * surface_tolerance(geometry)) return true;
                if (held.length > 0) take(held);
                // Rounded down, so that no photon lies beyond the face at its end.
                held = {at, static_cast<float>(length * (1 - 0x1p-23)),
                        static_cast<float>(min((distance + length) / chord, 1.0))};
                return true;
              });
  held.to = 1;
  take(held);
}

AKTIS_FUNCTION Stretch make_stretch(const StepPhysics& physics, const ParticleStep& step,
                                    const Cut& cut, float from, std::uint32_t volume,
                                    double delay) {
  const double time = is_neutral(step) ? step.end_time : step.start_time;
  const std::uint32_t here = volume != none ? cut.start.medium : none;
  Stretch stretch{cut.start.position,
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
  if (stretch.material == none) return stretch;
  const Scintillator& scintillator = physics.scintillation.of(stretch.material, step.particle);
  const bool all = step.component == none;
  stretch.first_component = scintillator.first_component + (all ? 0 : step.component);
  stretch.components = all                                        ? scintillator.components
                       : step.component < scintillator.components ? 1
                                                                  : 0;
  return stretch;
}

}  // namespace aktis

// The settings of a run, and the limits on input.
//
// The types in core/model describe input on the host, in mm, ns and nm. Whoever fills them has
// checked what their comments state, and no later code checks it again. A member `where` is the
// place in the user's input, in the form that InputError takes.
#pragma once

#include <cstdint>

#include "core/model/material.hpp"
#include "core/model/source.hpp"

namespace aktis {

enum class Velocity { group, phase };

struct RunSettings {
  static constexpr std::uint32_t default_max_steps = 1'000'000;
  static constexpr double default_lost_fraction = 1e-4;

  std::uint64_t events = 1;
  std::uint64_t seed = 1;
  std::uint32_t max_steps = default_max_steps;  ///< at least 1
  /// A run fails if a greater share of its photons is lost, or stopped by a step limit that the
  /// config has not lowered.
  double max_lost_fraction = default_lost_fraction;
  Velocity velocity = Velocity::group;
  /// Implicit capture: absorption lowers a photon's weight, and Russian roulette ends it.
  bool weighted = false;
  std::uint64_t batch = 0;  ///< photons in one launch; 0 lets the backend choose

  /// A config that lowers the limit means to cut long histories off, so they do not count as lost.
  bool lowers_step_limit() const { return max_steps < default_max_steps; }
};

namespace limits {
inline constexpr std::uint64_t events = 0xffffffffULL;
inline constexpr std::uint64_t photons_per_event = 1ULL << 48U;
inline constexpr std::uint64_t photons = 1ULL << 62U;  ///< over all events
inline constexpr std::uint64_t batch = 1ULL << 30U;
inline constexpr std::uint32_t steps = 10'000'000;
inline constexpr double time = 1e12;  ///< the magnitude of a source's time, or a decay time
inline constexpr double min_wavelength = 1e-3;  ///< of emitted light
inline constexpr double max_wavelength = 1e7;
}  // namespace limits

}  // namespace aktis

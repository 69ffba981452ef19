// The processes that can end a step, and a photon's state after one.
// The processes' numbers are part of the output format.
#pragma once

#include <cstdint>

#include "core/math/vec.hpp"

namespace aktis {

/// An index that refers to nothing.
inline constexpr std::uint32_t none = 0xffffffffU;

/// What ended a step. The first six are the fates, of which each photon has exactly one.
enum class Process : std::uint32_t {
  detected,
  surface_absorbed,
  bulk_absorbed,
  escaped,
  step_limit,
  lost,
  emitted,
  rayleigh,
  reemitted,
  diffuse,
  specular,
  fresnel_reflected,
  total_internal,
  refracted,
  crossed,  ///< passed a bare boundary between equal indices, or grazed an edge
  mie,
};

inline constexpr int fate_count = 6;
inline constexpr int process_count = 16;

inline constexpr const char* process_names[process_count] = {
    "detected", "surface_absorbed",  "bulk_absorbed",  "escaped",   "step_limit",
    "lost",     "emitted",           "rayleigh",       "reemitted", "diffuse",
    "specular", "fresnel_reflected", "total_internal", "refracted", "crossed",
    "mie"};

AKTIS_FUNCTION bool is_fate(Process process) { return process < Process::emitted; }

/// Whether the photon has gone through a face into the next volume.
AKTIS_FUNCTION bool is_transmitted(Process process) {
  return process == Process::refracted || process == Process::crossed;
}

/// A photon's history flags hold this bit for each process that it has met, except `emitted`.
AKTIS_FUNCTION std::uint32_t flag(Process process) {
  return 1U << static_cast<std::uint32_t>(process);
}

/// A photon as it is just after `process`. It has no padding, so its bytes can be compared.
struct PhotonState {
  Vec3d position;
  double time = 0;
  Vec3f direction;
  Vec3f polarization;
  float wavelength = 0;
  Process process = Process::emitted;
  std::uint32_t flags = 0;
  std::uint32_t steps = 0;
  std::uint32_t material = 0;
  std::uint32_t solid = none;  ///< the placed solid whose face it met; none in the bulk
};

}  // namespace aktis

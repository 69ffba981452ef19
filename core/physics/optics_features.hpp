// The optical models that a kernel is compiled with. A GPU kernel pays in registers and instruction
// fetches even for code that never runs, so the physics functions take one of these types as a
// template argument and compile only what it enables. A feature changes no bit of the result in a
// scene that does not use it.
#pragma once

#include <cstdint>

namespace aktis {

/// Absorption, Rayleigh scattering, re-emission of one photon, Fresnel boundaries, and default
/// surfaces that do not re-emit.
struct BasicOptics {
  static constexpr bool weights = false;          ///< implicit capture and Russian roulette
  static constexpr bool mie = false;              ///< Mie scattering
  static constexpr bool shifter_options = false;  ///< fixed delays, cut-off spectra, secondaries
  static constexpr bool medium_flags = false;     ///< media without an index or with Geant4's rules
  /// Bit i enables alternative i of SurfaceModel. Bit 0 is for default surfaces that re-emit.
  static constexpr std::uint32_t surface_models = 0;
  /// Bulk processes call the out-of-line random number generator, which the larger models share.
  static constexpr bool shared_generator = false;
};

struct FullOptics {
  static constexpr bool weights = true;
  static constexpr bool mie = true;
  static constexpr bool shifter_options = true;
  static constexpr bool medium_flags = true;
  static constexpr std::uint32_t surface_models = ~0U;
  static constexpr bool shared_generator = true;
};

}  // namespace aktis

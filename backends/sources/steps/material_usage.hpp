// What a source's steps do in each material, and the refusals and warnings that follow from it.
#pragma once

#include <cstdint>
#include <vector>

#include "core/base/error.hpp"
#include "core/base/intrinsics.hpp"
#include "geometry/detector.hpp"

namespace aktis {

/// Starts as zeros, and is filled in by the kernel that cuts steps into sub-steps.
struct MaterialUsage {
  static constexpr std::uint32_t deposit = 1;  ///< there is a deposit without a given photon count
  static constexpr std::uint32_t scintillates = 2;
  static constexpr std::uint32_t neutral_quenched = 4;  ///< a deposit is quenched by its range
  static constexpr double ticks_per_photon = 1024;

  std::uint32_t flags;
  std::uint32_t fastest;        ///< the bits of the greatest beta that radiates, as a float
  std::uint64_t omitted_ticks;  ///< the sum of StepPhysics::omitted_cherenkov

  /// Rounds up, so that any omitted light counts.
  AKTIS_FUNCTION static std::uint64_t ticks(double photons) {
    if (photons <= 0) return 0;
    return static_cast<std::uint64_t>(min(photons * ticks_per_photon, 0x1p34)) + 1;
  }
};

/// Checks the light that the source makes against the detector's tables. Throws InputError if it
/// lies beyond a table of efficiency.
void check_materials(const Source& source, const Detector& detector,
                     const std::vector<MaterialUsage>& usages, Warnings& warnings);

/// Warns of steps that are fast enough for Cherenkov light in a material whose refractive index is
/// a plain number. Throws InputError instead if 1% or more of the source's light is missing
/// for that reason, unless the user has `accepted` that. `photons` is the light that the same steps
/// do make.
void check_plain_indices(const Source& source, const std::vector<Material>& materials,
                         const std::vector<MaterialUsage>& usages, double photons,
                         Warnings& warnings, bool accepted = false);

}  // namespace aktis

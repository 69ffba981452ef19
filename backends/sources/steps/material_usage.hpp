// What a source's steps do in each material, and the refusals and warnings that follow from it.
#pragma once

#include <cstdint>
#include <vector>

#include "core/base/error.hpp"
#include "geometry/detector.hpp"

namespace aktis {

/// A kernel fills one in for each material, from zeros.
struct MediumUse {
  static constexpr std::uint32_t without_range =
      1;                                       ///< above its threshold, but its index is plain
  static constexpr std::uint32_t deposit = 2;  ///< whose photons are left to be drawn
  static constexpr std::uint32_t scintillates = 4;
  static constexpr std::uint32_t neutral_quenched = 8;

  std::uint32_t flags;
  std::uint32_t fastest;  ///< the bits of the greatest beta that radiates, as a float
};

/// Throws InputError if the light lies beyond a table of efficiency.
void review_media(const Source& source, const Detector& detector,
                  const std::vector<MediumUse>& uses, Warnings& warnings);

/// Names the materials in which steps are fast enough to radiate, but that have no table of the
/// index. False if there is none. Throws InputError for a track that crosses no other radiator.
bool warn_of_plain_indices(const Source& source, const Detector& detector,
                           const std::vector<MediumUse>& uses, Warnings& warnings);

}  // namespace aktis

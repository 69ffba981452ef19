// Single rays on one core, through Embree and through our navigator.
#pragma once

#include "io/config/config.hpp"
#include "perf/timing.hpp"

namespace aktis::perf {

struct EmbreeComparison {
  std::string version;
  std::uint64_t rays = 0, hits = 0;
  /// Rays that only one of the two stops, or that they stop farther apart than Embree's floats
  /// allow.
  std::uint64_t disagreements = 0;
  Spread ours, theirs;  ///< rays each second of processor time
};

/// Throws InputError in a build without Embree.
void require_embree();

/// Both get the same meshes, which stand in for any exact shapes, and the same instances. The rays
/// are the steps of the config's first photons.
EmbreeComparison compare_with_embree(Config config, std::uint64_t repeats);

}  // namespace aktis::perf

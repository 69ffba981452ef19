// Finds the share of steps that take the robust path, from a small sample of a config's photons.
#pragma once

#include <string>
#include <vector>

#include "drivers/app/loaded_detector.hpp"

namespace aktis::app {

struct RobustShare {
  /// All copies of the solids, or logical volumes, of one name. The name is empty for the world of
  /// a config's items.
  struct Solid {
    std::string name;
    std::uint64_t steps = 0;
  };

  std::uint64_t photons = 0, steps = 0, robust_steps = 0;  ///< of the sample
  std::vector<Solid> solids;  ///< those with any robust steps, the most first
};

/// Follows photons from all parts of the run on Serial, for which a Runtime must be running.
/// Particle guns are left out. Throws InputError if that leaves no photons, or for sources that a
/// run would refuse.
RobustShare sample_robust_share(const LoadedDetector& detector);

}  // namespace aktis::app

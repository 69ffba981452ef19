// The transport kernel's part in finding trapped light. trapped_light.hpp has the method.
#pragma once

#include <cstdint>

namespace aktis {

/// The kernel abandons a launch once the photons that have taken `steps` steps number more than
/// `count` plus `share` of the photons that have started.
struct LongHistoryLimit {
  /// A photon reads the launch's counters after every so many steps.
  static constexpr std::uint32_t interval = 1024;

  std::uint32_t steps = 0;  ///< a multiple of `interval`; 0 for no limit
  float count = 0, share = 0;
};

}  // namespace aktis

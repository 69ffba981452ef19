// Messages about photons that were lost, or stopped by the step limit.
#pragma once

#include <string>

#include "core/base/error.hpp"
#include "core/model/results.hpp"
#include "core/model/run_settings.hpp"

namespace aktis {

/// Why results with these totals must not be used; empty if the settings accept their losses.
std::string lost_light_failure(const Totals& totals, const RunSettings& settings);

/// How to trace the first photon with each fate, in the front end's own terms. Each may be empty.
struct ReplayCommands {
  std::string lost, step_limit;
};

/// A warning for each of these two fates that occurred.
Warnings lost_light_warnings(const Totals& totals, std::uint32_t max_steps,
                             const ReplayCommands& replays = {});

}  // namespace aktis

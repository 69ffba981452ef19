// The job of `aktis run`, for a caller in the same process.
#pragma once

#include "drivers/app/loaded_detector.hpp"
#include "drivers/cli/progress.hpp"

namespace aktis::library {

/// What ties a config to the channels of a scene.
struct Wiring {
  /// Throws InputError if they do not fit each other.
  Wiring(const Config& config, const Scene& scene, Warnings& warnings);

  IndexNames index_names;
  std::optional<SensorTables> sensors;
};

/// `simulation` has the config's sources. The summary's warnings start with `warnings`.
RunReport run_in_memory(Config config, Simulation& simulation, const Wiring& wiring,
                        const Runtime& runtime, const RunRequest& request, Warnings warnings,
                        const cli::Stopwatch& since_start);

}  // namespace aktis::library

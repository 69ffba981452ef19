// The summary of a run, for people and as JSON, and what it says of light that was lost.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/model/readout.hpp"
#include "core/model/results.hpp"
#include "core/model/run_settings.hpp"
#include "io/results/index_names.hpp"
#include "io/results/json.hpp"
#include "io/results/shard_header.hpp"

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

struct Summary {
  std::string backend;
  std::string device;
  std::uint64_t events = 0;
  std::optional<Shard> shard;
  bool weighted = false;
  Totals totals;
  std::optional<ReadoutTotals> readout;
  SceneStatistics geometry;
  double startup_seconds = 0;  ///< starting the device
  double setup_seconds = 0;    ///< reading the config, building the scene, copying it to the device
  double merge_seconds = 0;
  double total_seconds = 0;
  Warnings warnings;
  RunSettings settings;  ///< a shard stores only the seed and the limits on lost light
  std::string trapped;   ///< the message of TrappedLight, if that has stopped the run

  /// Why the results must not be used; empty if they may.
  std::string failure() const;
};

JsonOutput summary_object(const Summary& summary, const IndexNames& index_names);
inline std::string summary_json(const Summary& summary, const IndexNames& index_names) {
  return summary_object(summary, index_names).text();
}

/// The summary for people. It leaves out the warnings, which belong on standard error.
std::string summary_text(const Summary& summary, const IndexNames& index_names);

}  // namespace aktis

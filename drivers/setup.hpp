// The first steps that commands share.
#pragma once

#include <cstdint>
#include <string>

#include "backends/runtime.hpp"
#include "drivers/command.hpp"
#include "io/config/config.hpp"
#include "io/output/legend.hpp"

namespace aktis::cli {

/// Reads CONFIG, with each --set.
Config load_config(const Arguments& arguments, Warnings& warnings, const Importer& importer = {});

/// As load_config, but refuses a config whose sources have no photons.
Config load_run(const Arguments& arguments, Warnings& warnings, const Importer& importer = {});

Option backend_option();
Option device_option();
/// Starts what --backend and --device ask for.
Runtime start_runtime(const Arguments& arguments);

Legend legend_of(const Scene& scene);

struct PhotonId {
  std::uint64_t event = 0;
  std::uint64_t photon = 0;

  /// The photon with this index in the whole run.
  static PhotonId of(std::uint64_t index, std::uint64_t photons_per_event) {
    return {index / photons_per_event, index % photons_per_event};
  }
  /// "photon 7 of event 0"
  std::string text() const;
};

/// The shell command that replays one photon of the run that `arguments` describe.
std::string replay_command(const Arguments& arguments, const PhotonId& id);

}  // namespace aktis::cli

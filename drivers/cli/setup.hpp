// The first steps that commands share.
#pragma once

#include <cstdint>
#include <string>

#include "backends/device/runtime.hpp"
#include "core/physics/sensor/sensor_tables.hpp"
#include "drivers/cli/command.hpp"
#include "io/config/config.hpp"
#include "io/results/index_names.hpp"

namespace aktis::cli {

/// Reads CONFIG, with each --set.
Config load_config(const Arguments& arguments, Warnings& warnings, const Importer& importer = {});

/// Throws InputError for a config with neither photons nor dark counts.
void require_light(const Config& config);

/// As load_config, but it fires the guns and requires light.
Config load_run(const Arguments& arguments, Warnings& warnings, const Importer& importer = {});

Option backend_option();
Option device_option();
/// Starts what --backend and --device ask for.
Runtime start_runtime(const Arguments& arguments);

/// Throws InputError if there are `ids`, but not one for each channel.
IndexNames index_names_of(const Scene& scene, const std::optional<ChannelIds>& ids = {});

/// Nothing without a readout.
std::optional<SensorTables> match_readout(const Config& config, const Scene& scene,
                                          Warnings& warnings);

/// "photon 7 of event 0"
std::string photon_text(const PhotonId& id);

/// The shell command that replays one photon of the run that `arguments` describe.
std::string replay_command(const Arguments& arguments, const PhotonId& id);

}  // namespace aktis::cli

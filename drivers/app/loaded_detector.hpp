// The centre of the application layer: a config whose detector has been built on a device. Every
// front end makes one, and passes it to run, make_map, predict, fit, check, trace or render.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/bvh/device_bvh_builder.hpp"
#include "backends/device/runtime/runtime.hpp"
#include "backends/readout/digitizer.hpp"
#include "backends/transport/simulation.hpp"
#include "io/config/live_config.hpp"
#include "io/results/index_names.hpp"

namespace aktis::app {

/// Is told how many units of some work are done, first with 0.
using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

/// How long work keeps in touch with its front end. Both are called on the thread that works.
struct Callbacks {
  /// Called often. It may throw to end the work, which leaves the detector fit for more.
  std::function<void()> poll = [] {};
  /// Gets a warning that must not wait for the end of the work, such as that it will be slow.
  std::function<void(const Diagnostic&)> warn = [](const Diagnostic&) {};
};

/// What messages call the config: the path of its file.
inline std::string config_name(const Config& config) { return config.inputs.at(0).string(); }

/// Throws InputError for a config with neither photons nor dark counts.
void require_light(const Config& config);

/// The scene is built at once, and all else when it is first needed.
class LoadedDetector {
 public:
  /// `runtime` must outlive it. Without one, the host builds the BVHs, and nothing can be
  /// simulated. The world encloses `light`, which by default is the config's sources.
  LoadedDetector(Config config, const Runtime* runtime, Warnings& warnings,
                 const std::optional<std::vector<Source>>& light = {});

  /// Its `detector` has only the materials and the surfaces; the scene has the whole.
  const Config& config() const { return config_; }
  const Scene& scene() const { return *scene_; }
  const Runtime& runtime() const;

  /// Throws InputError unless the config's channel ids, if any, are one for each channel.
  const IndexNames& index_names() const;
  /// The config's sensors, or else ideal ones. Throws InputError for one that names no channel.
  const SensorTables& sensors(Warnings& warnings);
  /// Builds the index names and the sensors now, and checks the optics, so that faults show early.
  void validate(Warnings& warnings) { match(config_, *scene_, warnings); }

  /// Resizes the world to that of a scene built for `light`.
  void enclose(const std::vector<Source>& light);
  /// Makes the simulation, or resets the last one if its settings fit. It has no sources yet.
  Simulation& restart(const RunSettings& settings);
  /// Readies the simulation for the config's sources.
  Simulation& start_run(const Config& config, Warnings& warnings);
  /// The one that was readied last.
  Simulation& simulation() { return simulation_.value(); }
  Digitizer& digitizer(std::uint64_t seed, Warnings& warnings);

  /// The JSON that a file records of `config`, which is this detector's but for its sources and
  /// settings.
  std::string recorded_config(const Config& config) const;

  /// Takes a config that differs within `scope`. If it throws, nothing has changed.
  void update(Config next, ChangeScope scope, Warnings& warnings);
  /// Moves copies in the scene. The config is left for `update`.
  void move(const std::vector<Move>& moves, Warnings& warnings);
  /// Frees all device memory.
  void release_device();

  Callbacks callbacks;

 private:
  const BvhBuilder& bvh_builder() const;
  void match(const Config& config, const Scene& scene, Warnings& warnings);
  void change_optics(Config& next, Warnings& warnings);
  void keep_optics();

  Config config_;
  const Runtime* runtime_;
  std::optional<DeviceBvhBuilder> device_bvh_builder_;
  std::unique_ptr<Scene> scene_;
  mutable std::optional<IndexNames> index_names_;
  std::optional<SensorTables> sensors_;
  std::optional<Simulation> simulation_;
  RunSettings simulation_settings_;
  std::unique_ptr<Digitizer> digitizer_;
  std::uint64_t digitizer_seed_ = 0;
};

}  // namespace aktis::app

// Transports photons through a scene on one backend, in batches.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backends/device/memory/device_scene.hpp"
#include "backends/transport/emitter.hpp"
#include "backends/transport/trapped_light.hpp"
#include "core/model/results.hpp"
#include "core/model/run_settings.hpp"
#include "geometry/scene/scene.hpp"

namespace aktis {

class Engine;
struct EngineConfig;
class Scorer;

/// Works on hits in device memory, so that they need not reach the host. The readout and light maps
/// are tallies. To see photons that are not detected, or their steps, use a Scorer.
class Tally {
 public:
  virtual ~Tally() = default;

  /// Takes all hits of the photons [first, first + count) and of their secondaries. Batches come in
  /// order.
  virtual void add(std::uint64_t first, std::uint64_t count, const Hits& hits) = 0;
};

class Simulation {
 public:
  /// Called on the host for each batch, in order, after the Tally.
  using Receiver = std::function<void(const Batch&)>;
  using EngineFactory = std::function<std::unique_ptr<Engine>(const EngineConfig&)>;

  /// Copies the scene to the device. The scene and a Runtime must outlive this. `engine` replaces
  /// the backend's own Engine, so that tests can run other team sizes and scorers.
  Simulation(const std::string& backend, const Scene& scene, const RunSettings& settings,
             const EngineFactory& engine = {});
  Simulation(const std::string& backend, const Scene& scene, const std::vector<Source>& sources,
             const RunSettings& settings, Warnings& warnings);
  ~Simulation();

  const DeviceScene& device_scene() const { return device_scene_; }
  /// The most primary photons in one batch.
  std::uint64_t batch() const { return settings_.batch; }

  /// From now on, `call` comes before every batch, on the thread that runs. If it throws, that run
  /// ends, and the Simulation can still be used for others.
  void before_launch(std::function<void()> call) { before_launch_ = std::move(call); }

  /// `warn` is told at once of what makes a run slow, on the thread that runs.
  void on_warning(std::function<void(const Diagnostic&)> warn) { warn_ = std::move(warn); }

  /// Until `restart`, `scorer` sees every photon. It must be on this backend, and the only one of
  /// its type.
  void attach(Scorer& scorer) { scorers_.push_back(&scorer); }

  /// Sets a new seed, and drops the sources, the scorers, and what earlier runs found out about
  /// trapped light.
  void restart(std::uint64_t seed);
  /// Replaces the sources, which must lie in the scene's world.
  void set_sources(const std::vector<Source>& sources, std::uint64_t events, Warnings& warnings);
  /// The generator of primary photons for the sources that were set last.
  Emitter& emitter() const { return *emitter_; }
  std::uint64_t photons() const { return emitter_->photons(); }

  /// Runs the photons [first, first + count) of an emitter, in batches. Throws TrappedLight.
  Totals run(Emitter& emitter, std::uint64_t first, std::uint64_t count, const Keep& keep = {},
             const Receiver& receive = {}, Tally* tally = nullptr);
  Totals run(std::uint64_t first, std::uint64_t count, const Keep& keep = {},
             const Receiver& receive = {}, Tally* tally = nullptr) {
    return run(*emitter_, first, count, keep, receive, tally);
  }
  Totals run(const Keep& keep = {}, const Receiver& receive = {}, Tally* tally = nullptr) {
    return run(0, photons(), keep, receive, tally);
  }

 private:
  class BatchLoop;
  struct StateScorers;

  RunSettings settings_;
  TrapDetector traps_;
  DeviceTables tables_;
  DeviceScene device_scene_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Emitter> emitter_;
  std::unique_ptr<StateScorers> state_scorers_;
  std::vector<Scorer*> scorers_;
  std::function<void()> before_launch_;
  std::function<void(const Diagnostic&)> warn_;
};

}  // namespace aktis

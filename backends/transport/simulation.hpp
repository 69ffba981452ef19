// Follows photons through a scene on one backend.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "backends/device/device_scene.hpp"
#include "backends/transport/emitter.hpp"
#include "backends/transport/trapped_light.hpp"
#include "core/base/error.hpp"
#include "core/model/results.hpp"
#include "core/model/run_settings.hpp"
#include "geometry/scene/scene.hpp"

namespace aktis {

class Engine;

/// Works on hits where they are made, so that they need not reach the host.
class Tally {
 public:
  virtual ~Tally() = default;

  /// All hits of the photons [first, first + count) and their secondaries, in device memory.
  /// Batches come in order.
  virtual void add(std::uint64_t first, std::uint64_t count, const Hits& hits) = 0;
};

class Simulation {
 public:
  /// Called for each batch, in order, after the Tally.
  using Receiver = std::function<void(const Batch&)>;

  /// Copies the scene to the device. It and a Runtime must outlive this.
  Simulation(const std::string& backend, const Scene& scene, const RunSettings& settings);
  Simulation(const std::string& backend, const Scene& scene, const std::vector<Source>& sources,
             const RunSettings& settings, Warnings& warnings);
  ~Simulation();

  const DeviceScene& device_scene() const { return stage_; }
  /// The most photons in one launch.
  std::uint64_t batch() const { return settings_.batch; }

  /// `call` comes before every launch from now on, on the thread that runs. It may throw, which
  /// ends that run and leaves this fit for others.
  void before_launch(std::function<void()> call) { before_launch_ = std::move(call); }

  /// `warn` hears at once of what makes a run slow, on the thread that runs.
  void on_warning(std::function<void(const std::string&)> warn) { warn_ = std::move(warn); }

  /// Makes this as a new Simulation with this seed and without sources would be.
  void restart(std::uint64_t seed);
  /// Replaces the sources, which must lie in the scene's world.
  void set_sources(const std::vector<Source>& sources, std::uint64_t events, Warnings& warnings);
  /// That of the sources.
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
  class Batches;

  RunSettings settings_;
  TrapDetector traps_;
  DeviceTables tables_;
  DeviceScene stage_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<Emitter> emitter_;
  std::function<void()> before_launch_;
  std::function<void(const std::string&)> warn_;
};

}  // namespace aktis

// Follows photons through a scene on one backend.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/description.hpp"
#include "core/error.hpp"
#include "core/results.hpp"
#include "geometry/scene/scene.hpp"

namespace aktis {

class Engine;

class Simulation {
 public:
  /// Called for each batch, in order.
  using Receiver = std::function<void(const Batch&)>;

  /// Finds each source's medium and copies everything to the device. A Runtime must be alive.
  Simulation(const std::string& backend, const Scene& scene, const std::vector<Source>& sources,
             const RunSettings& settings, Warnings& warnings);
  ~Simulation();

  std::uint64_t photons_per_event() const { return photons_per_event_; }
  std::uint64_t photons() const { return photons_per_event_ * settings_.events; }
  /// The material in which each source lies.
  const std::vector<std::uint32_t>& source_materials() const { return source_materials_; }

  /// Runs the photons [first, first + count) of the run, in batches.
  Totals run(std::uint64_t first, std::uint64_t count, const Keep& keep = {},
             const Receiver& receive = {});
  Totals run(const Keep& keep = {}, const Receiver& receive = {}) {
    return run(0, photons(), keep, receive);
  }

 private:
  RunSettings settings_;
  std::uint64_t photons_per_event_ = 0;
  std::vector<std::uint32_t> source_materials_;
  std::unique_ptr<Engine> engine_;
};

}  // namespace aktis

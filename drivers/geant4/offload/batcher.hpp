// Gathers the light of events from any threads, and follows it in batches on a thread of its own.
#pragma once

#include <condition_variable>
#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "core/model/results.hpp"
#include "drivers/geant4/offload/event_light.hpp"
#include "geometry/scene/scene.hpp"

namespace aktis::offload {

struct ChannelHit {
  double time = 0;
  Vec3f position, direction;
  float wavelength = 0, weight = 1;
  std::uint32_t channel = 0, flags = 0;
  std::int32_t track = 0;
};

using EventHits = std::vector<ChannelHit>;

/// Kokkos wants all calls on one thread, which also lets Geant4 go on while the device works.
class Batcher {
 public:
  Batcher(std::optional<std::string> backend, std::optional<int> device);
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;
  ~Batcher();

  /// Call it while no event waits. Throws what starting the backend or the simulation throws.
  void start_run(std::shared_ptr<const Scene> scene, const RunSettings& settings);
  /// Waits while a full batch is waiting already. Events of one run have different numbers.
  std::future<EventHits> add(EventLight light);
  /// Starts on the waiting events, however few.
  void hurry();
  /// Forgets the events that have not been started on.
  void drop_waiting();

  struct RunEnd {
    Warnings warnings;
    std::string failure;  ///< if too much light was lost
  };
  RunEnd end_run();

 private:
  struct Setup {
    std::shared_ptr<const Scene> scene;
    RunSettings settings;
    std::promise<void> done;
  };
  struct Waiting {
    EventLight light;
    std::promise<EventHits> hits;
  };
  class Device;

  bool is_full() const;
  void serve(const std::optional<std::string>& backend, std::optional<int> index);
  void follow(Device& device, std::vector<Waiting> events);

  std::mutex mutex_;  ///< for all below
  std::condition_variable changed_;
  std::optional<Setup> setup_;
  std::vector<Waiting> waiting_;
  std::uint64_t load_ = 0, full_load_ = 1;
  bool hurried_ = false, ending_ = false;
  Warnings warnings_;
  RunSettings settings_;
  Totals totals_;  ///< of the run
  std::thread thread_;
};

}  // namespace aktis::offload

// Gathers the light of events from any threads, and runs it in batches on a thread of its own.
#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>

#include "drivers/geant4/offload/event_runner.hpp"

namespace aktis::offload {

/// Kokkos wants all calls on one thread, which also lets Geant4 go on while the device works.
class Batcher {
 public:
  Batcher(std::optional<std::string> backend, std::optional<int> device);
  Batcher(const Batcher&) = delete;
  Batcher& operator=(const Batcher&) = delete;
  ~Batcher();

  /// Between runs: has the batcher's thread run the events that are still waiting, and then call
  /// `task`. Returns once it has, and throws what it threw.
  void call(std::function<void(EventRunner&)> task);
  /// A batch starts once this many photons are waiting.
  void set_batch(std::uint64_t photons);

  /// Waits while a full batch is waiting already. Events of one run have different numbers.
  std::future<SharedRows> add(EventLight light);
  /// Starts on the waiting events, however few.
  void hurry();

 private:
  struct Waiting {
    EventLight light;
    std::promise<SharedRows> rows;
  };

  bool is_full() const;
  std::vector<Waiting> take_waiting();
  void serve(const std::optional<std::string>& backend, std::optional<int> device);
  static void run(EventRunner& runner, std::vector<Waiting> events);

  std::mutex mutex_;  ///< for all below
  std::condition_variable changed_;
  std::packaged_task<void(EventRunner&)> task_;
  std::vector<Waiting> waiting_;
  std::uint64_t waiting_photons_ = 0, batch_ = 1;
  bool hurried_ = false, ending_ = false;
  std::thread thread_;
};

}  // namespace aktis::offload

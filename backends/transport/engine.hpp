// What a Simulation asks of a backend. No Kokkos is seen from here.
#pragma once

#include <memory>
#include <string>

#include "backends/transport/emitter.hpp"
#include "backends/transport/scoring/integer_sums.hpp"
#include "backends/transport/step.hpp"
#include "backends/transport/trapped_light.hpp"

namespace aktis {

/// What an Engine runs.
struct EngineConfig {
  GeometryView geometry;  ///< in device memory, as are the optics
  OpticsView optics;
  std::uint32_t channels = 0, materials = 0, surfaces = 0;
  bool primitives = false;
  bool full_optics = false;  ///< it needs more than the basic models
  bool multiplies = false;   ///< there may be secondaries
};

/// The photons [first, first + count) of an Emitter.
struct Job {
  std::uint64_t first = 0;
  std::uint32_t count = 0;
  Keep keep;
  bool device_hits = false;
  /// For tracks: where each begins, and at the end their total.
  std::vector<std::uint32_t> first_points;
  LongHistoryLimit long_histories{};
  std::uint64_t seed = 0;
  std::uint32_t max_steps = 0;
};

/// Valid until the next launch.
struct Launch {
  /// Unless it is done, a launch has no results, and none of its photons is counted.
  enum class Status { done, too_many_secondaries, too_many_long_histories };

  Status status = Status::done;
  Batch batch;
  Hits device_hits;
  IntegerSums sums;
  std::uint64_t secondaries = 0;
  std::uint32_t first_lost = none, first_step_limit = none;  ///< within the batch
  double seconds = 0;                                        ///< of emission and transport
};

class Engine {
 public:
  virtual ~Engine() = default;

  /// Enough photons to keep the device busy, in a modest part of its memory.
  virtual std::uint64_t preferred_batch() const = 0;

  virtual Launch launch(Emitter& emitter, const Job& job) = 0;

  /// The counts by channel, material and surface since the last call.
  virtual Totals take_counts() = 0;
  /// Drops them.
  virtual void clear_counts() = 0;
};

/// Throws InputError for a backend that is not built.
std::unique_ptr<Engine> make_engine(const std::string& backend, const EngineConfig& load);

}  // namespace aktis

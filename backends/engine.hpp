// What a Simulation asks of a backend. No Kokkos is seen from here.
#pragma once

#include <memory>
#include <string>

#include "backends/emitter.hpp"
#include "backends/step.hpp"
#include "backends/sums.hpp"

namespace aktis {

/// What an Engine runs.
struct Load {
  Model model;  ///< in device memory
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
};

/// Valid until the next launch.
struct Launch {
  Batch batch;
  Hits device_hits;
  Sums sums;
  std::uint64_t secondaries = 0;
  std::uint32_t first_lost = none, first_step_limit = none;  ///< within the batch
  double seconds = 0;                                        ///< of emission and transport
};

class Engine {
 public:
  virtual ~Engine() = default;

  /// Enough photons to keep the device busy, in a modest part of its memory.
  virtual std::uint64_t preferred_batch() const = 0;

  /// Nothing, and nothing is counted, if the photons have more secondaries than there is room for.
  virtual std::optional<Launch> launch(Emitter& emitter, const Job& job) = 0;

  /// The counts by channel, material and surface since the last call.
  virtual Totals take_counts() = 0;
  /// Drops them.
  virtual void clear_counts() = 0;
};

/// Throws InputError for a backend that is not built.
std::unique_ptr<Engine> make_engine(const std::string& backend, const Load& load);

}  // namespace aktis

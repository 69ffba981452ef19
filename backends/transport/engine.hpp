// The boundary between Simulation, which is plain C++, and the kernels of one backend.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "backends/transport/emitter.hpp"
#include "backends/transport/long_history_limit.hpp"
#include "backends/transport/scoring/integer_sums.hpp"
#include "backends/transport/scoring/scorer.hpp"
#include "core/physics/optics_view.hpp"
#include "geometry/navigation/geometry_view.hpp"

namespace aktis {

/// The scene that an Engine transports photons through.
struct EngineConfig {
  GeometryView geometry;  ///< in device memory, as are the optics
  OpticsView optics;
  std::uint32_t channels = 0, materials = 0, surfaces = 0;
  bool primitives = false, patches = false;
  bool full_optics = false;  ///< the scene needs more than the basic optical models
  bool secondaries = false;  ///< a wavelength shifter may give several photons for one
};

/// The photons [first, first + count) of an Emitter, and what is wanted of them.
struct BatchRequest {
  std::uint64_t first = 0;
  std::uint32_t count = 0;
  std::uint64_t seed = 0;
  std::uint32_t max_steps = 0;
  LongHistoryLimit long_histories{};
  bool host_hits = false, device_hits = false;
  std::vector<Scorer*> scorers{};
};

/// Its columns are valid until the next batch.
struct BatchResult {
  /// Unless it is done, a batch has no results, and none of its photons is counted.
  enum class Status { done, too_many_secondaries, endless_secondaries, too_many_long_histories };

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

  /// Emits a batch of primaries, and transports them and all their secondaries.
  virtual BatchResult run(Emitter& emitter, const BatchRequest& request) = 0;

  /// Returns the counts by channel, material and surface, and sets them to zero.
  virtual Totals take_counts() = 0;
  virtual void clear_counts() = 0;
};

/// Throws ArgumentError for a backend that is not built.
std::unique_ptr<Engine> make_engine(const std::string& backend, const EngineConfig& config);

}  // namespace aktis

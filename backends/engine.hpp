// What a Simulation asks of a backend. No Kokkos is seen from here.
#pragma once

#include <memory>
#include <string>

#include "backends/sums.hpp"
#include "core/emission.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// What an Engine copies to its device.
struct Load {
  const GeometryTables& geometry;
  const OpticsTables& optics;
  const std::vector<SourceRecord>& sources;
  const RunSettings& settings;
  std::size_t channels;
};

struct Launch {
  Batch batch;  ///< valid until the next launch
  Sums sums;
  std::uint32_t first_lost = none, first_step_limit = none;  ///< within the batch
  double seconds = 0;                                        ///< of transport
};

class Engine {
 public:
  virtual ~Engine() = default;

  /// Enough photons to keep the device busy, in a modest part of its memory.
  virtual std::uint64_t preferred_batch() const = 0;

  /// Runs the photons [first, first + count). For tracks, `first_points` says where each begins,
  /// and ends with their total.
  virtual Launch launch(std::uint64_t first, std::uint32_t count, const Keep& keep,
                        const std::vector<std::uint32_t>& first_points) = 0;

  /// The hits of each channel since the last call.
  virtual std::vector<std::uint64_t> take_channel_counts() = 0;
};

/// Throws InputError for a backend that is not built.
std::unique_ptr<Engine> make_engine(const std::string& backend, const Load& load);

}  // namespace aktis

// Times one workload.
#pragma once

#include <optional>

#include "core/model/results.hpp"
#include "perf/embree.hpp"
#include "perf/flat_bvh.hpp"
#include "perf/workloads.hpp"

namespace aktis::perf {

/// What is timed only on request.
struct Extras {
  bool launches = false, listed = false, flat = false, embree = false, random = false;
};

struct Plan {
  std::string backend;
  std::optional<std::uint64_t> photons;  ///< shared among the sources as the config shares its own
  std::uint64_t repeats = 5;
  Extras with;
};

/// The first photons of a run, in one launch.
struct LaunchRate {
  std::uint64_t photons = 0;
  Spread transported, delivered;  ///< each second
};

/// A run's own photons, supplied from host memory.
struct ListedRate {
  Spread delivered;  ///< photons each second, with the copies to the device and of the hits back
  Spread setup_seconds;  ///< to take the list as a source
};

struct Measurement {
  std::string name;
  SceneStatistics statistics;
  Totals totals;  ///< of one repeat; all are the same
  Warnings warnings;

  Spread setup_seconds;  ///< reading, meshing, building the BVHs and copying to the device
  /// Each second of transport, with the hits stored on the device.
  Spread photons, steps;
  /// Photons each second of the whole run, which brings the hits to the host in order.
  Spread delivered;
  /// First ray segments from the sources each second, through media that neither absorb nor
  /// scatter.
  Spread rays;

  std::vector<LaunchRate> launches;
  std::optional<ListedRate> listed;
  std::optional<FlatBvh> flat;
  std::optional<EmbreeComparison> embree;
};

/// Throws InputError for a config that cannot be read, or has no photons to time.
void require_timeable(const Workload& workload, const Plan& plan);

/// Everything is done once before it is timed. Throws if two repeats give different digests.
Measurement measure(const Workload& workload, const Plan& plan);

/// Uniform random numbers each second, five from each block of the generator.
Spread time_random_numbers(const Plan& plan);

}  // namespace aktis::perf

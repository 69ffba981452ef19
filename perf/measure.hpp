// Times one workload.
#pragma once

#include <optional>

#include "geometry/scene/scene.hpp"
#include "perf/workloads.hpp"

namespace aktis::perf {

struct Plan {
  std::string backend;
  std::optional<std::uint64_t> photons;  ///< shared among the sources as the config shares its own
  std::uint64_t repeats = 5;
};

struct Spread {
  double median = 0, least = 0, most = 0;
};

struct Measurement {
  std::string name;
  SceneFigures figures;
  Totals totals;  ///< of one repeat; all are the same
  Warnings warnings;

  Spread setup_seconds;  ///< reading, meshing, building the trees and copying to the device
  /// Each second of transport, with the hits stored on the device.
  Spread photons, steps;
  /// Photons each second of the whole run, which brings the hits to the host in order.
  Spread delivered;
  /// First flights from the sources each second, through media that neither absorb nor scatter.
  Spread rays;
};

/// Everything is done once before it is timed. Throws if two repeats give different digests.
Measurement measure(const Workload& workload, const Plan& plan);

}  // namespace aktis::perf

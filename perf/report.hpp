// The benchmark's results, for people and as JSON.
#pragma once

#include "backends/device/runtime/runtime.hpp"
#include "perf/measure.hpp"

namespace aktis::perf {

struct Report {
  Plan plan;
  Device device;
  std::vector<Measurement> scenes;
  std::optional<Spread> random_numbers;  ///< each second

  std::string text() const;
  std::string json() const;
};

}  // namespace aktis::perf

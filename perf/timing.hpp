// Repeated timings, and their summary.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "drivers/app/stopwatch.hpp"

namespace aktis::perf {

struct Spread {
  double median = 0, least = 0, most = 0;
};

inline Spread spread_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const std::size_t n = values.size();
  return {(values[(n - 1) / 2] + values[n / 2]) / 2, values.front(), values.back()};
}

inline Spread rate(std::uint64_t count, std::vector<double> seconds) {
  for (double& value : seconds) value = static_cast<double>(count) / value;
  return spread_of(std::move(seconds));
}

template <class Work>
double seconds_of(const Work& work) {
  const app::Stopwatch watch;
  work();
  return watch.seconds();
}

}  // namespace aktis::perf

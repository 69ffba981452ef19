#include "drivers/parallel/coordinator.hpp"

#include <gtest/gtest.h>

#include <queue>

namespace aktis::parallel {
namespace {

struct Simulated {
  double seconds = 0;
  std::uint64_t ranges = 0;
};

/// Assigns `units` around a gap, to workers of these speeds.
Simulated simulate(const std::vector<double>& speeds, std::uint64_t units) {
  Schedule schedule({{0, units / 2}, {units / 2 + 7, units + 7}}, speeds.size());
  std::vector<Throughput> throughputs(speeds.size());
  using Turn = std::pair<double, std::size_t>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  for (std::size_t i = 0; i < speeds.size(); ++i) turns.emplace(0, i);
  std::uint64_t next = 0, ranges = 0;
  double end = 0;
  for (; !turns.empty(); turns.pop()) {
    const auto [now, worker] = turns.top();
    Throughput& throughput = throughputs[worker];
    throughput.min_units = speeds[worker] > 1e7 ? 1 << 25 : 1 << 17;
    const UnitRange range = schedule.next(worker, throughput);
    end = now;
    if (range.size() == 0) continue;
    EXPECT_EQ(range.first, next == units / 2 ? next + 7 : next);
    next = range.end;
    ++ranges;
    throughput.units = range.size();
    throughput.seconds = static_cast<double>(range.size()) / speeds[worker];
    turns.emplace(now + throughput.seconds, worker);
  }
  EXPECT_EQ(next, units + 7);
  return {end, ranges};
}

TEST(Schedule, EndsWorkersOfAnySpeedTogether) {
  const Simulated job = simulate({1e6, 4e8, 4e8, 1e8, 3e5, 2e8}, 500'000'000'000);
  EXPECT_LT(job.seconds, 1.01 * 5e11 / 1.1013e9);
  EXPECT_LT(job.ranges, 6 * 40U);
}

TEST(Schedule, MakesFewChunksOfAnHourOnAThousandDevices) {
  const Simulated job = simulate(std::vector<double>(1000, 1e9), 3'600'000'000'000'000);
  EXPECT_LT(job.seconds, 3610);
  EXPECT_LT(job.ranges, 25'000U);
}

}  // namespace
}  // namespace aktis::parallel

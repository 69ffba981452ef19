// Assigns units of work so that workers of any speed end at about the same time.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "io/results/shard_header.hpp"

namespace aktis::parallel {

/// What a worker says when it asks for more.
struct Throughput {
  std::uint64_t min_units = 1;  ///< the fewest units that keep it busy
  std::uint64_t units = 0;      ///< of its last range; 0 before the first
  double seconds = 0;           ///< that its last range took
};

/// A worker starts with its `min_units`, and its ranges grow fourfold up to half of its share, by
/// speed, of what is left: guided self-scheduling, with measured speeds.
class Schedule {
 public:
  Schedule(const std::vector<UnitRange>& ranges, std::size_t workers);

  /// Empty when nothing is left. A lone worker gets whole ranges.
  UnitRange next(std::size_t worker, const Throughput& throughput);

 private:
  double size_for(std::size_t worker, const Throughput& throughput);

  std::deque<UnitRange> left_;
  std::uint64_t units_left_ = 0, equal_share_ = 0;
  std::vector<double> speeds_;  ///< 0 while unknown
};

}  // namespace aktis::parallel

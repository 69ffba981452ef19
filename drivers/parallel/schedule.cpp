#include "drivers/parallel/schedule.hpp"

#include <algorithm>

#include "core/base/assert.hpp"

namespace aktis::parallel {
namespace {

constexpr double growth = 4;
// To be worth a file, a range should take longer than it takes to merge one from each worker.
constexpr double least_seconds = 0.1, merge_seconds = 0.005;

}  // namespace

Schedule::Schedule(const std::vector<UnitRange>& ranges, std::size_t workers)
    : left_(ranges.begin(), ranges.end()), speeds_(workers) {
  AKTIS_EXPECT(workers > 0);
  for (const UnitRange& range : ranges) units_left_ += range.size();
  equal_share_ = std::max<std::uint64_t>(1, (units_left_ + workers - 1) / workers);
}

UnitRange Schedule::next(std::size_t worker, const Throughput& throughput) {
  if (left_.empty()) return {};
  UnitRange& front = left_.front();
  UnitRange range = front;
  if (speeds_.size() > 1) {
    const double size = size_for(worker, throughput);
    if (size < static_cast<double>(range.size())) {
      range.end = std::min(range.end, range.first + static_cast<std::uint64_t>(size));
    }
  }
  units_left_ -= range.size();
  front.first = range.end;
  if (front.size() == 0) left_.pop_front();
  return range;
}

double Schedule::size_for(std::size_t worker, const Throughput& throughput) {
  const auto min_units =
      static_cast<double>(std::clamp<std::uint64_t>(throughput.min_units, 1, equal_share_));
  if (throughput.units == 0) return min_units;
  const auto units = static_cast<double>(throughput.units);
  const double speed = speeds_.at(worker) = units / std::max(throughput.seconds, 1e-6);
  double all = 0;
  for (const double other : speeds_) all += other > 0 ? other : speed;
  const double half_share = static_cast<double>(units_left_) * speed / all / 2;
  const double least =
      speed * (least_seconds + merge_seconds * static_cast<double>(speeds_.size()));
  return std::max(min_units, std::min(growth * units, std::max(half_share, least)));
}

}  // namespace aktis::parallel

// What became of the photons in one of the two programs, Geant4 or Aktis.
#pragma once

#include <array>
#include <cstdint>
#include <ctime>
#include <map>
#include <string>
#include <vector>

#include "core/model/process.hpp"

namespace aktis::compare {

/// A count to which each primary photon may add more than 1, through its secondaries. The terms of
/// one primary are correlated, so the count varies more than a Poisson count does.
class CorrelatedCount {
 public:
  /// All calls for one primary must come one after another.
  void add(std::uint64_t primary, std::uint64_t amount = 1) {
    if (primary != primary_) share_ = 0;
    primary_ = primary;
    squares_ += amount * (2 * share_ + amount);
    share_ += amount;
    sum_ += amount;
  }

  /// A count of which only the total is known. It is treated as uncorrelated.
  static CorrelatedCount of(std::uint64_t sum) {
    CorrelatedCount count;
    count.sum_ = count.squares_ = sum;
    return count;
  }

  std::uint64_t sum() const { return sum_; }
  /// An upper bound on the variance over the mean: the sum of squares of the primaries'
  /// contributions over their sum. It is 1 without secondaries.
  double dispersion() const {
    return sum_ == 0 ? 1 : static_cast<double>(squares_) / static_cast<double>(sum_);
  }

 private:
  std::uint64_t sum_ = 0, squares_ = 0;
  std::uint64_t primary_ = 0, share_ = 0;  ///< the last primary, and its contribution so far
};

struct HitPoint {
  double time = 0;
  float wavelength = 0;
  Vec3f position, direction;
};

/// Keeps all hits up to about two million, and beyond that every 2nd, 4th, ... one.
class HitSample {
 public:
  void add(const HitPoint& hit) {
    constexpr std::size_t most = 1U << 21U;
    if (seen_++ % stride_ != 0) return;
    if (hits_.size() == most) {
      for (std::size_t i = 0; i < most / 2; ++i) hits_[i] = hits_[2 * i];
      hits_.resize(most / 2);
      stride_ *= 2;
    }
    hits_.push_back(hit);
  }

  const std::vector<HitPoint>& hits() const { return hits_; }

 private:
  std::vector<HitPoint> hits_;
  std::uint64_t seen_ = 0, stride_ = 1;
};

struct FateCounts {
  std::uint64_t photons = 0;
  CorrelatedCount secondaries;
  std::array<CorrelatedCount, fate_count> fates;  ///< by Process
  std::map<std::string, CorrelatedCount> detected_by_volume;
  HitSample sample;
  double seconds = 0;
};

/// The CPU time of this thread so far, which other load on the machine does not inflate.
inline double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace aktis::compare

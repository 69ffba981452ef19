#include "drivers/geant4/compare/fate_counts.hpp"

#include <ctime>

namespace aktis::compare {

void CorrelatedCount::add(std::uint64_t primary, std::uint64_t amount) {
  if (primary != primary_) share_ = 0;
  primary_ = primary;
  squares_ += amount * (2 * share_ + amount);
  share_ += amount;
  sum_ += amount;
}

CorrelatedCount CorrelatedCount::of(std::uint64_t sum) {
  CorrelatedCount count;
  count.sum_ = count.squares_ = sum;
  return count;
}

double CorrelatedCount::dispersion() const {
  return sum_ == 0 ? 1 : static_cast<double>(squares_) / static_cast<double>(sum_);
}

void HitSample::add(const HitPoint& hit) {
  constexpr std::size_t most = 1U << 21U;
  if (seen_++ % stride_ != 0) return;
  if (hits_.size() == most) {
    for (std::size_t i = 0; i < most / 2; ++i) hits_[i] = hits_[2 * i];
    hits_.resize(most / 2);
    stride_ *= 2;
  }
  hits_.push_back(hit);
}

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace aktis::compare

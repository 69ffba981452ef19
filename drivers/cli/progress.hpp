#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace aktis::cli {

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// A line on standard error, if that is a terminal. It is wiped at the end.
class ProgressBar {
 public:
  explicit ProgressBar(std::uint64_t all, std::string noun = "photon");
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(std::uint64_t done);

 private:
  std::uint64_t all_;
  std::string noun_;
  bool visible_;
  Stopwatch watch_;
  double next_drawing_ = 0;
};

}  // namespace aktis::cli

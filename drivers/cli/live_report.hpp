// What the user sees on standard error while a command works.
#pragma once

#include <cstdint>
#include <string>

#include "core/base/diagnostics.hpp"
#include "drivers/app/stopwatch.hpp"

namespace aktis::cli {

/// Shows a progress bar if standard error is a terminal, and reports each of a command's warnings
/// once, soon after it arises. std::ref of it is an app::Progress.
class LiveReport {
 public:
  /// `warnings` must outlive it. `noun` is the unit of the progress.
  explicit LiveReport(const Warnings& warnings, std::string noun = "photon")
      : warnings_(warnings), noun_(std::move(noun)) {}
  LiveReport(const LiveReport&) = delete;
  LiveReport& operator=(const LiveReport&) = delete;
  ~LiveReport() { wipe(); }

  /// A `done` of 0 starts the clock anew.
  void operator()(std::uint64_t done, std::uint64_t total);
  /// Wipes the bar and reports the new warnings. Call it before anything else is printed.
  void flush();

 private:
  void wipe();

  const Warnings& warnings_;
  std::size_t reported_ = 0;
  std::string noun_;
  bool drawn_ = false;
  app::Stopwatch watch_;
  double next_drawing_ = 0;
};

}  // namespace aktis::cli

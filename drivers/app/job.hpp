// Work that can be divided among shards, ranks and checkpoints: a run or a light map.
// drivers/parallel does the dividing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "drivers/app/loaded_detector.hpp"
#include "drivers/app/stopwatch.hpp"
#include "io/results/shard_header.hpp"
#include "io/results/summary.hpp"
#include "io/safe_write/pending_file.hpp"

namespace aktis::app {

/// What a finished job tells the user.
struct Outcome {
  std::string json, text;  ///< the summary in both forms
  Warnings warnings;       ///< about the results; the set-up's warnings are only in `json`
  std::string failure{};   ///< why the results must not be used; empty if they may
};

/// Consecutive units of a job, which go into one file.
class Chunk {
 public:
  virtual ~Chunk() = default;

  /// Does the units of `range`, which follow the earlier ones, in memory that does not depend on
  /// their number.
  virtual void add(const UnitRange& range) = 0;
  /// Writes `header` and closes the file, which the caller then commits. The chunk of an empty
  /// shard is finished without any `add`.
  virtual Outcome finish(const ShardHeader& header) = 0;
};

/// The units [0, units()). A unit's results do not depend on who does it, or with which others.
class Job {
 public:
  virtual ~Job() = default;

  virtual std::uint64_t units() const = 0;
  /// What messages call a unit, such as "photon".
  virtual std::string unit_name() const = 0;
  /// About the fewest units that keep the device busy; at least 1.
  virtual std::uint64_t min_units() const = 0;

  /// Starts a chunk at the unit `first`. It writes to `file`, or without one keeps only its
  /// summary. One chunk is alive at a time. Only a chunk that is `self_contained`, which is the
  /// first file of a merge, holds what all have in common, such as the table of channels.
  virtual std::unique_ptr<Chunk> open(std::uint64_t first, const PendingFile* file,
                                      bool self_contained) = 0;
};

/// Writes to `target` the file that one Chunk would have made of `files`, with `header`. The caller
/// has checked that the files belong to one job and follow each other.
using Merge = Outcome (*)(const std::vector<std::filesystem::path>& files,
                          const ShardHeader& header, const PendingFile& target);

/// Divides a process's time among the chunks that it does, so that each second is counted once.
struct JobTimer {
  Stopwatch watch;
  double startup_seconds = 0, setup_seconds = 0;

  void end_setup() { setup_seconds = watch.seconds() - startup_seconds; }
  /// Puts the time since the last call into `summary`.
  void charge_to(Summary& summary);
};

/// The summary of a job that has no results yet.
Summary initial_summary(const LoadedDetector& detector, const RunSettings& settings,
                        const Warnings& warnings);

/// Adds the devices, results and seconds of another part of the same job.
void add_summary(Summary& sum, const Summary& more);

/// Warns of photons that were lost or reached the step limit. Returns why the results must not be
/// used; empty if they may.
std::string review_fates(const Totals& totals, const RunSettings& settings, Warnings& warnings);

}  // namespace aktis::app

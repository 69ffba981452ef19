// Work that can be divided among shards, ranks and checkpoints. See
// drivers/parallel/distributor.hpp.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "io/results/shard_header.hpp"
#include "io/safe_write/pending_file.hpp"

namespace aktis::cli {

/// What a command tells the user at its end.
struct Outcome {
  std::string json, text;  ///< the summary
  Warnings warnings;       ///< those that have not been reported yet
  /// If not empty, the command keeps its file and prints its summary, and then ends with this error
  /// and status 1. It is ignored in the outcome of a checkpoint's or a rank's piece.
  std::string failure{};
};

/// Consecutive units of a job, on their way into one file.
class Chunk {
 public:
  virtual ~Chunk() = default;

  /// Does the units of `range`, which follow the earlier ones, in memory that does not depend on
  /// their number.
  virtual void add(const UnitRange& range) = 0;
  /// Completes and closes the file, with write_shard_header(file, portion) and the resolved config
  /// as the text `config`. The caller commits it. An empty shard has had no `add`.
  virtual Outcome finish(const ShardHeader& header) = 0;
};

/// Writes to `target` the file that one Piece would have made of `files`, and stamps it with
/// `header`. The files have been checked to belong to one job and to follow each other in order.
using Merge = Outcome (*)(const std::vector<std::filesystem::path>& files,
                          const ShardHeader& header, const PendingFile& target);

/// The units [0, units()). A unit's results do not depend on who does it, or with which others.
class Job {
 public:
  virtual ~Job() = default;

  virtual std::uint64_t units() const = 0;
  /// For messages, as in "photon".
  virtual std::string unit_name() const = 0;
  /// About the fewest units that keep the device busy; at least 1.
  virtual std::uint64_t min_units() const = 0;

  /// Starts a piece at the unit `first`. It writes to file->temporary(), or with no `file` keeps
  /// only its summary. One piece is alive at a time. What all pieces have in common, such as the
  /// table of channels, is needed only in one that `leads`: that one is the first file of any Join.
  virtual std::unique_ptr<Chunk> open(std::uint64_t first, const PendingFile* file, bool leads) = 0;
};

}  // namespace aktis::cli

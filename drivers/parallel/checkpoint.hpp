// The folder beside an output that holds the finished chunks of its job.
#pragma once

#include <filesystem>
#include <vector>

#include "drivers/parallel/fingerprint.hpp"

namespace aktis::parallel {

/// The error of a chunk that cannot be read, with advice.
InputError bad_chunk(const InputError& error);

/// Why `identity` is not that of a chunk of `share`, in the same job and shard; empty if it is.
std::string foreign_cause(const JobIdentity& identity, const JobIdentity& share);

class Checkpoint {
 public:
  explicit Checkpoint(const std::filesystem::path& output);

  const std::filesystem::path& folder() const { return folder_; }
  bool exists() const;
  void create() const;
  std::filesystem::path file_of(const UnitRange& chunk) const;

  /// The chunks that it holds, in order. Throws InputError for one that is not of `share`.
  std::vector<UnitRange> read(const JobIdentity& share) const;
  /// Throws InputError unless `chunks`, which are in order, make up all of `share`, and the file of
  /// each holds what its name says.
  void verify(const JobIdentity& share, const std::vector<UnitRange>& chunks) const;
  /// Removes the unfinished chunks of a job that was killed.
  void remove_unfinished() const;
  /// Removes the chunks, and the folder unless it holds other files.
  void remove() const;

 private:
  UnitRange range_of(const std::filesystem::path& chunk, const JobIdentity& share) const;

  std::filesystem::path folder_;
};

/// The ranges of `all` that `chunks`, which are in order, do not cover.
std::vector<UnitRange> gaps(const UnitRange& all, const std::vector<UnitRange>& chunks);

}  // namespace aktis::parallel

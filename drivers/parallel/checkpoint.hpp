// The folder beside an output that holds the finished pieces of its job.
#pragma once

#include <filesystem>
#include <vector>

#include "drivers/parallel/fingerprint.hpp"

namespace aktis::cli {

/// What follows the message about a piece that cannot be read.
inline constexpr const char* advice_on_bad_chunk =
    "\n  Delete that piece, and --resume will do its work again.";

/// Why `identity` is no piece of the job and shard of `share`; empty if it is one.
std::string foreign_cause(const JobIdentity& identity, const JobIdentity& share);

class Checkpoint {
 public:
  explicit Checkpoint(const std::filesystem::path& output);

  const std::filesystem::path& folder() const { return folder_; }
  bool exists() const;
  void create() const;
  std::filesystem::path file_of(const UnitRange& chunk) const;

  /// The pieces that it holds, in order. Throws InputError for one that is not of `share`.
  std::vector<UnitRange> read(const JobIdentity& share) const;
  /// Throws InputError unless `chunks`, which are in order, make up all of `share`, and the file of
  /// each is that piece of it.
  void verify(const JobIdentity& share, const std::vector<UnitRange>& chunks) const;
  /// Removes the unfinished pieces of a job that was killed.
  void tidy() const;
  /// Leaves alone what is not a piece.
  void remove() const;

 private:
  UnitRange range_of(const std::filesystem::path& chunk, const JobIdentity& share) const;

  std::filesystem::path folder_;
};

/// What `chunks`, which are in order, leave of `all`.
std::vector<UnitRange> gaps(const UnitRange& all, const std::vector<UnitRange>& chunks);

}  // namespace aktis::cli

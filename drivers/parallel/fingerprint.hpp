// Tells whether files are parts of one job.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/config/config.hpp"
#include "io/results/shard_header.hpp"

namespace aktis::parallel {

/// A hash of the program's version, the config and the files that it names.
class Fingerprint {
 public:
  explicit Fingerprint(const Config& config);

  /// The first call reads the files, which an undivided job need not wait for. If one has changed
  /// meanwhile, no other process will have the same text.
  const std::string& text();

 private:
  struct Input {
    std::filesystem::path path;
    std::filesystem::file_time_type written;
  };

  std::string config_, text_;
  std::vector<Input> inputs_;
};

/// Says which part of which job a file or a rank has.
struct JobIdentity {
  ShardHeader header;
  std::string config;  ///< resolved
};

/// Why two parts are not of one job, as in "its config differs at /run/seed"; empty if they are.
std::string mismatch(const JobIdentity& identity, const JobIdentity& reference);

}  // namespace aktis::parallel

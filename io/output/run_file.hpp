// The HDF5 file of a run. docs/output.md describes the format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "core/results.hpp"
#include "io/output/legend.hpp"

namespace aktis {

inline constexpr std::uint64_t run_file_format = 1;

/// What it takes to understand and repeat a run.
struct Provenance {
  std::uint64_t seed = 0;
  std::string config;   ///< JSON
  std::string summary;  ///< JSON
};

/// Writes batch after batch, in memory that does not grow. The target changes only when `finish`
/// succeeds.
class RunFile {
 public:
  /// Throws InputError if `target` cannot be written or is one of `inputs`. With /dev/null as the
  /// target, nothing is written.
  RunFile(const std::filesystem::path& target, const Keep& keep,
          const std::vector<std::filesystem::path>& inputs);
  ~RunFile();

  /// `batch` holds what `keep` asks for.
  void append(const Batch& batch);
  void finish(const Legend& legend, const Provenance& provenance);

 private:
  class Writer;
  std::unique_ptr<Writer> writer_;
};

}  // namespace aktis

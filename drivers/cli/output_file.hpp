// The HDF5 file of `aktis export`, `predict`, `pdf` or `fit`.
#pragma once

#include <optional>
#include <string>

#include "drivers/cli/setup.hpp"
#include "io/hdf5/writer.hpp"

namespace aktis::cli {

/// The file that -o names, if any. It takes its name only when it is finished.
class OutputFile {
 public:
  /// Throws InputError if it cannot be written, or is one of `inputs` or of the files that --map
  /// and --observed name. `arguments` must outlive it.
  OutputFile(const Arguments& arguments, std::vector<std::filesystem::path> inputs, FileKind kind);

  explicit operator bool() const { return file_.has_value(); }
  hdf5::Writer& operator*() { return *file_; }

  /// Puts the file in place, once its columns are closed, and prints the outcome.
  void finish(const app::Outcome& outcome);
  /// Writes the file's header first. A `failure` marks the file, and is thrown once it is in place.
  void finish(const std::string& kind, const Config& config, JsonOutput json,
              const std::string& text, const std::string& failure = "");

 private:
  const Arguments& arguments_;
  std::unique_ptr<PendingFile> pending_;
  std::optional<hdf5::Writer> file_;
};

}  // namespace aktis::cli

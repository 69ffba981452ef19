// The steps that several commands share.
#pragma once

#include <optional>
#include <string>

#include "drivers/app/job.hpp"
#include "drivers/cli/command.hpp"
#include "io/hdf5/writer.hpp"
#include "io/results/json.hpp"

namespace aktis::cli {

inline constexpr auto json_object = JsonOutput::object;

/// Reads CONFIG, with each --set.
Config load_config(const Arguments& arguments, Warnings& warnings,
                   OpenSolids open_solids = OpenSolids::refuse);

/// As load_config, but it fires the guns and requires light.
Config load_run(const Arguments& arguments, Warnings& warnings);

std::optional<int> device_of(const Arguments& arguments);
/// Starts what --backend and --device ask for.
Runtime start_runtime(const Arguments& arguments);

/// CONFIG, any other operand and each --set, as a shell must be given them.
std::string config_words(const Arguments& arguments);
/// The shell command that replays one photon of the run that `arguments` describe.
std::string replay_command(const Arguments& arguments, const PhotonId& id);

/// Prints `text`, or with --json the object `json` and the warnings.
void print_result(const Arguments& arguments, JsonOutput json, const Warnings& warnings,
                  const std::string& text);

/// Prints the outcome as --json asks, and says that `output` was written. Then throws its
/// `failure`, if it has one.
void print_outcome(const Arguments& arguments, const app::Outcome& outcome,
                   const std::optional<std::filesystem::path>& output);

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

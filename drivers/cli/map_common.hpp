// What the commands for maps and reconstruction share.
#pragma once

#include <optional>
#include <string>

#include "core/physics/sensor/sensor_tables.hpp"
#include "drivers/cli/setup.hpp"
#include "io/results/json.hpp"
#include "io/results/maps/map_file.hpp"

namespace aktis::cli {

Command map_command();
Command export_command();
Command predict_command();
Command pdf_command();
Command fit_command();

/// The config's "map", with a warning if its light lies beyond the detector's tables. Throws
/// InputError without one. `name` is the config's.
const MapSettings& map_of(const Config& config, const Detector& detector, const std::string& name,
                          Warnings& warnings);

/// Throws InputError if it has none.
void require_channels(const Scene& scene, const std::string& name);

/// The value of an option that the command cannot do without.
std::string required(const Arguments& arguments, const std::string& option);

/// The config's sensors, or else ideal ones.
SensorTables sensors_of(const Config& config, const Scene& scene, Warnings& warnings);

/// Warns of lost and step-limited photons, and returns their lost_light_failure.
std::string review_fates(const Totals& totals, const RunSettings& settings, Warnings& warnings);

/// The file that -o names, if any. It takes its name only when it is finished.
class OutputFile {
 public:
  /// Throws InputError if it cannot be written, or is one of `inputs` or of the files that --map
  /// and --observed name.
  OutputFile(const Arguments& arguments, std::vector<std::filesystem::path> inputs, FileKind kind);

  explicit operator bool() const { return file_.has_value(); }
  hdf5::Writer& operator*() { return *file_; }

  /// Puts the file in place, once its columns are closed, and prints one form of the summary.
  void finish(const std::string& json, const std::string& text);
  /// Stamps the file first. A `failure` marks it, and is thrown once it is in place.
  void finish(const std::string& kind, const Config& config, JsonOutput json,
              const std::string& text, const std::string& failure = "");

 private:
  bool as_json_;
  std::string name_;
  std::optional<PendingFile> pending_;
  std::optional<hdf5::Writer> file_;
};

}  // namespace aktis::cli

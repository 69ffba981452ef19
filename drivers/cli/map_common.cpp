#include "drivers/cli/map_common.hpp"

#include <algorithm>

#include "core/base/format.hpp"
#include "drivers/cli/console.hpp"
#include "geometry/check/wavelength_coverage.hpp"
#include "io/config/optics/table_coverage.hpp"
#include "io/results/lost_light.hpp"

namespace aktis::cli {

const MapSettings& map_of(const Config& config, const Detector& detector, const std::string& name,
                          Warnings& warnings) {
  if (!config.maps->map) {
    throw InputError(name,
                     R"(it needs a "map" such as {"lower": [0, 0, 0], "upper": [100, 100, 100], )"
                     R"("voxels": [10, 10, 10], "photons": 1e5, "wavelength": 400})");
  }
  const MapSettings& map = *config.maps->map;
  Source light = make_source(map.where, PointOrBeam{});
  light.photons = map.photons;
  light.wavelength = map.wavelength;
  require_efficiencies(detector, std::vector{light});
  Warnings found;
  config::warn_of_light_outside_tables(name, detector, {light}, found);
  for (const std::string& warning : found) {
    if (std::count(warnings.begin(), warnings.end(), warning) == 0) warnings.push_back(warning);
  }
  return map;
}

void require_channels(const Scene& scene, const std::string& name) {
  if (!scene.channels().empty()) return;
  throw InputError(name, "the detector has no channel, since no surface detects");
}

std::string required(const Arguments& arguments, const std::string& option) {
  if (const auto value = arguments.value(option)) return *value;
  throw InputError("--" + option, "this command needs it");
}

SensorTables sensors_of(const Config& config, const Scene& scene, Warnings& warnings) {
  return {config.readout.value_or(Readout{}), channel_names(scene), warnings};
}

std::string review_fates(const Totals& totals, const RunSettings& settings, Warnings& warnings) {
  const Warnings more = lost_light_warnings(totals, settings.max_steps);
  warnings.insert(warnings.end(), more.begin(), more.end());
  return lost_light_failure(totals, settings);
}

OutputFile::OutputFile(const Arguments& arguments, std::vector<std::filesystem::path> inputs,
                       FileKind kind)
    : as_json_(arguments.has("json")), name_(arguments.value("output").value_or("")) {
  if (name_.empty() || is_null_device(name_)) return;
  for (const char* option : {"map", "observed"}) {
    if (const auto input = arguments.value(option)) inputs.emplace_back(*input);
  }
  pending_.emplace(name_, inputs, kind);
  file_.emplace(pending_->temporary(), name_);
}

void OutputFile::finish(const std::string& json, const std::string& text) {
  if (file_) {
    file_->close();
    pending_->commit();
  }
  print(as_json_ ? json : text + (file_ ? "\nWrote " + printable(name_) + "\n" : ""));
}

void OutputFile::finish(const std::string& kind, const Config& config, JsonOutput json,
                        const std::string& text, const std::string& failure) {
  if (!failure.empty()) json.add("failure", failure);
  const std::string summary = json.text();
  if (file_)
    write_map_header(*file_, {kind, config.run.seed, config.resolved, summary, "", failure});
  finish(summary, text);
  if (!failure.empty()) throw LostLightError(failure);
}

}  // namespace aktis::cli

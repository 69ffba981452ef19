#include "drivers/cli/setup.hpp"

#include <fmt/format.h>

#include <climits>

#include "core/base/format.hpp"
#include "drivers/app/output.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/geant4/gun.hpp"
#include "io/results/maps/map_file.hpp"

namespace aktis::cli {

Config load_config(const Arguments& arguments, Warnings& warnings, OpenSolids open_solids) {
  return read_config(arguments.config.value(), arguments.values("set"), warnings, open_solids);
}

Config load_run(const Arguments& arguments, Warnings& warnings) {
  Config config = load_config(arguments, warnings);
  geant4::fire_guns(config, warnings);
  app::require_light(config);
  return config;
}

std::optional<int> device_of(const Arguments& arguments) {
  const auto index = arguments.count("device", INT_MAX);
  return index ? std::optional(static_cast<int>(*index)) : std::nullopt;
}

Runtime start_runtime(const Arguments& arguments) {
  return Runtime(arguments.value("backend"), device_of(arguments));
}

std::string config_words(const Arguments& arguments) {
  const std::string& config = arguments.config.value();
  std::string words = shell_quoted(config.rfind('-', 0) == 0 ? "./" + config : config);
  for (const std::string& run : arguments.operands) words += " " + shell_quoted(run);
  for (const std::string& change : arguments.values("set"))
    words += " --set " + shell_quoted(change);
  return words;
}

std::string replay_command(const Arguments& arguments, const PhotonId& id) {
  return fmt::format("{} trace {} --event {} --photon {}", shell_quoted(arguments.program),
                     config_words(arguments), id.event, id.photon);
}

void print_result(const Arguments& arguments, JsonOutput json, const Warnings& warnings,
                  const std::string& text) {
  json.add_warnings(warnings);
  print(arguments.has("json") ? json.text() : text);
}

void print_outcome(const Arguments& arguments, const app::Outcome& outcome,
                   const std::optional<std::filesystem::path>& output) {
  report_warnings(outcome.warnings);
  const std::string wrote = output ? fmt::format("\nWrote {}\n", printable(output->string())) : "";
  print(arguments.has("json") ? outcome.json : outcome.text + wrote);
  if (!outcome.failure.empty()) throw LostLightError(outcome.failure);
}

OutputFile::OutputFile(const Arguments& arguments, std::vector<std::filesystem::path> inputs,
                       FileKind kind)
    : arguments_(arguments) {
  for (const char* option : {"map", "observed"}) {
    if (const auto input = arguments.value(option)) inputs.emplace_back(*input);
  }
  pending_ = app::open_output(arguments.value("output"), inputs, kind);
  if (pending_) file_.emplace(pending_->temporary(), pending_->name());
}

void OutputFile::finish(const app::Outcome& outcome) {
  if (file_) {
    file_->close();
    pending_->commit();
  }
  print_outcome(arguments_, outcome, file_ ? arguments_.value("output") : std::nullopt);
}

void OutputFile::finish(const std::string& kind, const Config& config, JsonOutput json,
                        const std::string& text, const std::string& failure) {
  if (!failure.empty()) json.add("failure", failure);
  const std::string summary = json.text();
  if (file_)
    write_map_header(*file_, {kind, config.run.seed, config.resolved, summary, "", failure});
  finish({summary, text, {}, failure});
}

}  // namespace aktis::cli

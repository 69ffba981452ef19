// aktis check
#include "geometry/check/check.hpp"

#include <algorithm>

#include "backends/sources/region_sampler.hpp"
#include "core/base/format.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/setup.hpp"
#include "geometry/scene/placement/expansion.hpp"
#include "io/results/json.hpp"

namespace aktis::cli {
namespace {

std::uint64_t faults_in(const Findings& findings) {
  return static_cast<std::uint64_t>(
      std::count_if(findings.begin(), findings.end(),
                    [](const Finding& f) { return f.severity == Finding::Severity::fault; }));
}

std::string findings_json(const Findings& findings, const Warnings& warnings) {
  JsonOutput list = JsonOutput::array();
  for (const Finding& finding : findings) {
    list.push(JsonOutput::object(
        {{"severity", name_of(finding.severity)},
         {"kind", name_of(finding.kind)},
         {"where", finding.where},
         {"solids", finding.solids},
         {"position", finding.position ? JsonOutput(*finding.position) : JsonOutput()},
         {"count", finding.count},
         {"message", finding.message},
         {"remedy", finding.remedy}}));
  }
  return JsonOutput::object({{"faults", faults_in(findings)},
                             {"notes", findings.size() - faults_in(findings)},
                             {"findings", list},
                             {"warnings", warnings}})
      .text();
}

std::string findings_text(const Findings& findings) {
  std::string text;
  for (const Finding& finding : findings) {
    text += std::string(name_of(finding.severity)) + " [" + name_of(finding.kind) + "] " +
            finding.where;
    if (finding.position) text += ", at " + position_text(*finding.position);
    if (finding.count > 1) text += ", and " + grouped(finding.count - 1) + " more like it";
    text += "\n  " + finding.message + ".\n  " + finding.remedy + "\n\n";
  }
  const std::uint64_t faults = faults_in(findings);
  const std::uint64_t notes = findings.size() - faults;
  return printable(text) + (faults == 0 ? "No faults" : counted(faults, "fault")) +
         (notes == 0 ? "" : ", " + counted(notes, "note")) + ".\n";
}

bool is_fill(const Source& source) { return std::holds_alternative<VolumeSource>(source.kind); }

/// Throws the InputError that a run would, if sources, sensors or ids do not fit the scene.
void check_names(const Config& config, Warnings& warnings) {
  Warnings among_the_findings;
  const Scene scene(config.detector, config.sources, among_the_findings);
  for (const Source& source : config.sources) {
    if (is_fill(source))
      region_boxes(scene.data(), std::get<VolumeSource>(source.kind), source.where);
  }
  index_names_of(scene, config.channel_ids);
  match_readout(config, scene, warnings);
}

ExitStatus run_checks(const Arguments& arguments) {
  Warnings warnings;
  const Config config =
      read_config(*arguments.config, arguments.values("set"), warnings, OpenSolids::keep);
  Findings findings = check_detector(config.detector, config.sources, config.mesh_units);
  const bool has_names = config.readout || config.channel_ids ||
                         std::any_of(config.sources.begin(), config.sources.end(), is_fill);
  if (has_names && faults_in(findings) == 0) check_names(config, warnings);
  report_warnings(warnings);
  for (Finding& finding : findings) {
    if (finding.where.empty()) finding.where = *arguments.config;
  }
  print(arguments.has("json") ? findings_json(findings, warnings) : findings_text(findings));
  return faults_in(findings) > 0 ? ExitStatus::failed : ExitStatus::done;
}

}  // namespace

Command check_command() {
  return {"check", "look for faults in the geometry and the optics", {}, run_checks};
}

}  // namespace aktis::cli

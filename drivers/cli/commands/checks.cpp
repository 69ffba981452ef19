// aktis check, trace, validate and compare: the commands that look for faults.
#include <fmt/format.h>

#include "core/base/format.hpp"
#include "drivers/app/check.hpp"
#include "drivers/app/compare.hpp"
#include "drivers/app/run/trace.hpp"
#include "drivers/cli/command.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/live_report.hpp"
#include "drivers/cli/setup.hpp"
#include "drivers/cli/validation_report.hpp"
#include "drivers/geant4/gun.hpp"
#include "io/results/json.hpp"

namespace aktis::cli {
namespace {

using app::process_name;

JsonOutput steps_json(const std::vector<PhotonState>& track, const Scene& scene) {
  JsonOutput steps = JsonOutput::array();
  for (const PhotonState& state : track) {
    JsonOutput solid;
    if (state.solid != none) {
      solid = json_object({{"name", scene.solid(state.solid).name}, {"index", state.solid}});
    }
    steps.push(json_object({{"process", process_name(state)},
                            {"position", state.position},
                            {"time", state.time},
                            {"direction", state.direction},
                            {"polarization", state.polarization},
                            {"wavelength", state.wavelength},
                            {"material", scene.detector().materials.at(state.material).name},
                            {"solid", solid}}));
  }
  return steps;
}

}  // namespace

ExitStatus check_command(const Arguments& arguments) {
  Warnings warnings;
  const Findings findings =
      app::check(load_config(arguments, warnings, OpenSolids::keep), warnings);
  report_warnings(warnings);
  const std::uint64_t faults = app::count_faults(findings), notes = findings.size() - faults;
  std::string text;
  for (const Finding& finding : findings) text += app::finding_text(finding) + "\n\n";
  text += fmt::format("{}{}.\n", faults == 0 ? "No faults" : counted(faults, "fault"),
                      notes == 0 ? "" : ", " + counted(notes, "note"));
  print_result(
      arguments,
      JsonOutput::object(
          {{"faults", faults}, {"notes", notes}, {"findings", app::findings_json(findings)}}),
      warnings, text);
  return faults > 0 ? ExitStatus::failed : ExitStatus::done;
}

ExitStatus trace_command(const Arguments& arguments) {
  Warnings warnings;
  Config config = load_config(arguments, warnings);
  geant4::fire_guns(config, warnings);
  const Runtime runtime("serial");
  app::LoadedDetector detector(std::move(config), &runtime, warnings);
  const app::Trace trace =
      app::trace(detector, detector.config(), arguments.count("event").value_or(0),
                 arguments.count("photon").value_or(0), warnings);
  report_warnings(warnings);
  print_result(arguments,
               json_object({{"event", trace.id.event},
                            {"photon", trace.id.photon},
                            {"fate", process_name(trace.states.back())},
                            {"secondaries", trace.secondaries},
                            {"track", steps_json(trace.states, detector.scene())}}),
               warnings, app::trace_text(trace, detector.scene()));
  return ExitStatus::done;
}

ExitStatus validate_command(const Arguments& arguments) {
  Warnings warnings;
  Config config = load_run(arguments, warnings);
  const Runtime runtime = start_runtime(arguments);
  app::LoadedDetector detector(std::move(config), &runtime, warnings);
  LiveReport live(warnings);
  const app::Validation validation = app::validate(detector, std::ref(live), warnings);
  live.flush();
  print_result(arguments, validation_json(validation), warnings,
               validation_text(validation, arguments));
  return validation.is_equal() ? ExitStatus::done : ExitStatus::failed;
}

ExitStatus compare_command(const Arguments& arguments) {
  app::CompareRequest request{*arguments.config, arguments.values("set"),
                              arguments.value("backend"), device_of(arguments)};
  request.geant4_photons = arguments.count("geant4-photons").value_or(request.geant4_photons);
  if (request.geant4_photons == 0) throw ArgumentError("geant4-photons", "expected at least 1");
  Warnings warnings;
  LiveReport live(warnings);
  request.progress = std::ref(live);
  const compare::Report report = app::compare_with_geant4(request, warnings);
  live.flush();
  print(arguments.has("json") ? compare::report_json(report) : compare::report_text(report));
  if (!report.failure.empty()) throw LostLightError(report.failure);
  return report.comparison.differences() == 0 ? ExitStatus::done : ExitStatus::failed;
}

}  // namespace aktis::cli

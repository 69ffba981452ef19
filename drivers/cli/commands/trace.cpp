// aktis trace
#include "drivers/app/run/trace.hpp"

#include "drivers/cli/console.hpp"
#include "drivers/cli/setup.hpp"
#include "drivers/geant4/gun.hpp"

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

}  // namespace aktis::cli

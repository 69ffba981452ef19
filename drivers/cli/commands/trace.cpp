// aktis trace
#include <fmt/format.h>
#include "backends/transport/simulation.hpp"
#include "core/base/format.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/setup.hpp"
#include "drivers/geant4/gun.hpp"
#include "io/results/json.hpp"

namespace aktis::cli {
namespace {

using Track = std::vector<PhotonState>;

const char* process_name(const PhotonState& state) {
  return process_names[static_cast<int>(state.process)];
}

const std::string& material_name(const PhotonState& state, const Scene& scene) {
  return scene.detector().materials.at(state.material).name;
}

JsonOutput steps_json(const Track& track, const Scene& scene) {
  JsonOutput steps = JsonOutput::array();
  for (const PhotonState& state : track) {
    JsonOutput solid;
    if (state.solid != none) {
      solid = JsonOutput::object({{"name", scene.solid(state.solid).name}, {"index", state.solid}});
    }
    steps.push(JsonOutput::object({{"process", process_name(state)},
                                   {"position", state.position},
                                   {"time", state.time},
                                   {"direction", state.direction},
                                   {"polarization", state.polarization},
                                   {"wavelength", state.wavelength},
                                   {"material", material_name(state, scene)},
                                   {"solid", solid}}));
  }
  return steps;
}

std::string steps_text(const Track& track, const Scene& scene) {
  std::vector<TextRow> rows = {
      {"step", "process", "x/mm", "y/mm", "z/mm", "t/ns", "dx", "dy", "dz", "nm", "in", "at"}};
  for (const PhotonState& state : track) {
    TextRow row = {std::to_string(rows.size() - 1), process_name(state)};
    for (const double value : {state.position.x, state.position.y, state.position.z, state.time}) {
      row.push_back(fmt::format("{:.4f}", value));
    }
    for (int axis = 0; axis < 3; ++axis)
      row.push_back(fmt::format("{:.3f}", state.direction[axis]));
    row.push_back(fmt::format("{:.1f}", state.wavelength));
    row.push_back(material_name(state, scene));
    if (state.solid != none) {
      row.push_back(scene.solid(state.solid).name + " #" + std::to_string(state.solid));
    }
    rows.push_back(row);
  }
  return text_table("rlrrrrrrrrll", rows);
}

PhotonId chosen_photon(const Arguments& arguments, const Emitter& emitter) {
  const std::uint64_t event = arguments.count("event", emitter.events() - 1).value_or(0);
  const std::uint64_t photons = emitter.first_of(event + 1) - emitter.first_of(event);
  if (photons == 0)
    throw InputError("--event", "event " + std::to_string(event) + " has no photons");
  return {arguments.count("photon", photons - 1).value_or(0), static_cast<std::uint32_t>(event)};
}

ExitStatus trace(const Arguments& arguments) {
  Warnings warnings;
  Config config = load_config(arguments, warnings);
  geant4::fire_guns(config, warnings);
  const Scene scene(std::move(config.detector), config.sources, warnings);
  const Runtime runtime("serial");
  Simulation simulation(runtime.backend(), scene, config.sources, config.run, warnings);
  if (simulation.photons() == 0) throw InputError(*arguments.config, "the run has no photons");
  const PhotonId id = chosen_photon(arguments, simulation.emitter());

  Track track;
  const Totals totals = simulation.run(
      simulation.emitter().first_of(id.event) + id.photon, 1, {false, true, true},
      [&](const Batch& batch) { track.assign(batch.points.begin(), batch.points.end()); });
  if (totals.secondaries > 0) {
    warnings.push_back("this photon has " + counted(totals.secondaries, "secondary photon") +
                       "; only its own steps are shown.");
  }
  report_warnings(warnings);
  const char* const fate = process_name(track.at(track.size() - 1));
  if (arguments.has("json")) {
    print(JsonOutput::object({{"event", id.event},
                              {"photon", id.photon},
                              {"fate", fate},
                              {"secondaries", totals.secondaries},
                              {"track", steps_json(track, scene)},
                              {"warnings", warnings}})
              .text());
  } else {
    print(steps_text(track, scene) + "\nThe fate of " + photon_text(id) + ", after " +
          counted(track.size() - 1, "step") + ": " + fate + "\n");
  }
  return ExitStatus::done;
}

}  // namespace

Command trace_command() {
  return {"trace",
          "replay one photon on Serial and print its steps",
          {{"event", "N", "the event, from 0; default: 0"},
           {"photon", "N", "the photon in that event, from 0; default: 0"}},
          trace};
}

}  // namespace aktis::cli

#include "drivers/app/run/trace.hpp"

#include <fmt/format.h>

#include "core/base/assert.hpp"
#include "core/base/format.hpp"

namespace aktis::app {
namespace {

void require_index(const char* argument, std::uint64_t index, std::uint64_t count) {
  if (index < count) return;
  throw ArgumentError(argument, fmt::format(R"(expected a whole number from 0 to {}, not "{}")",
                                            grouped(count - 1), index));
}

}  // namespace

Trace trace(LoadedDetector& detector, const Config& config, std::uint64_t event,
            std::uint64_t photon, Warnings& warnings) {
  Simulation& simulation = detector.start_run(config, warnings);
  const Emitter& emitter = simulation.emitter();
  if (emitter.photons() == 0) throw InputError(config_name(config), "the run has no photons");
  require_index("event", event, emitter.events());
  const std::uint64_t first = emitter.first_of(event), count = emitter.first_of(event + 1) - first;
  if (count == 0) throw ArgumentError("event", fmt::format("event {} has no photons", event));
  require_index("photon", photon, count);

  Trace result{{photon, static_cast<std::uint32_t>(event)}, {}};
  const auto keep = [&](const Batch& batch) {
    result.states.assign(batch.points.begin(), batch.points.end());
  };
  result.secondaries = simulation.run(first + photon, 1, {false, true, true}, keep).secondaries;
  if (result.secondaries > 0) {
    warnings.push_back({"secondaries-not-traced", "",
                        fmt::format("this photon has {}; only its own steps are shown.",
                                    counted(result.secondaries, "secondary photon"))});
  }
  AKTIS_ENSURE(!result.states.empty());
  return result;
}

std::string trace_text(const Trace& trace, const Scene& scene) {
  std::vector<TextRow> rows = {
      {"step", "process", "x/mm", "y/mm", "z/mm", "t/ns", "dx", "dy", "dz", "nm", "in", "at"}};
  for (const PhotonState& state : trace.states) {
    TextRow row = {std::to_string(rows.size() - 1), process_name(state)};
    for (const double value : {state.position.x, state.position.y, state.position.z, state.time}) {
      row.push_back(fmt::format("{:.4f}", value));
    }
    for (int axis = 0; axis < 3; ++axis)
      row.push_back(fmt::format("{:.3f}", state.direction[axis]));
    row.push_back(fmt::format("{:.1f}", state.wavelength));
    row.push_back(scene.detector().materials.at(state.material).name);
    if (state.solid != none) {
      row.push_back(fmt::format("{} #{}", scene.solid(state.solid).name, state.solid));
    }
    rows.push_back(row);
  }
  return fmt::format("{}\nThe fate of {}, after {}: {}\n", text_table("rlrrrrrrrrll", rows),
                     photon_text(trace.id), counted(trace.states.size() - 1, "step"),
                     process_name(trace.states.back()));
}

std::string photon_text(const PhotonId& id) {
  return fmt::format("photon {} of event {}", id.photon, id.event);
}

}  // namespace aktis::app

// aktis info
#include <fmt/format.h>

#include "core/base/format.hpp"
#include "drivers/app/robust_share.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/setup.hpp"
#include "io/results/json.hpp"
#include "io/results/version.hpp"

namespace aktis::cli {
namespace {

JsonOutput build_json(const std::vector<BackendInfo>& backends) {
  JsonOutput list = JsonOutput::array();
  for (const BackendInfo& backend : backends) {
    JsonOutput devices = JsonOutput::array();
    for (const Device& device : backend.devices) {
      devices.push(json_object({{"name", device.name}, {"bytes", device.memory}}));
    }
    JsonOutput entry = json_object({{"name", backend.name}, {"devices", devices}});
    if (backend.devices.empty()) entry.add("problem", backend.problem);
    list.push(entry);
  }
  return json_object(
      {{"version", program_version()}, {"kokkos", kokkos_version()}, {"backends", list}});
}

std::string build_text(const std::vector<BackendInfo>& backends) {
  std::vector<TextRow> rows;
  for (const BackendInfo& backend : backends) {
    if (backend.devices.empty()) {
      rows.push_back({"  " + backend.name, "no device: " + backend.problem});
    }
    for (std::size_t i = 0; i < backend.devices.size(); ++i) {
      const Device& device = backend.devices[i];
      std::string description = fmt::format("device {}: {}", i, device.name);
      if (device.memory > 0) description += ", " + byte_size(device.memory);
      rows.push_back({"  " + backend.name, description});
    }
  }
  return fmt::format("Aktis {} with Kokkos {}\n\nBackends, fastest first\n{}", program_version(),
                     kokkos_version(), text_table("ll", rows));
}

JsonOutput geometry_json(const Scene& scene) {
  const SceneStatistics& statistics = scene.statistics();
  return json_object({{"channels", scene.channels().size()},
                      {"placed_solids", statistics.placed_solids},
                      {"triangles", statistics.triangles},
                      {"placed_triangles", statistics.placed_triangles},
                      {"exact_faces", statistics.exact_faces},
                      {"placed_exact_faces", statistics.placed_exact_faces},
                      {"bytes", statistics.bytes},
                      {"trees", json_object({{"count", statistics.bvhs},
                                             {"nodes", statistics.nodes},
                                             {"depth", statistics.depth},
                                             {"fan_out", statistics.fan_out},
                                             {"cost", statistics.cost}})}});
}

std::string geometry_text(const Scene& scene) {
  const SceneStatistics& statistics = scene.statistics();
  return "\nGeometry\n" +
         text_table(
             "lr", {{"  channels", grouped(scene.channels().size())},
                    {"  placed solids", grouped(statistics.placed_solids)},
                    {"  triangles", grouped(statistics.triangles)},
                    {"  placed triangles", grouped(statistics.placed_triangles)},
                    {"  exact faces", grouped(statistics.exact_faces)},
                    {"  placed exact faces", grouped(statistics.placed_exact_faces)},
                    {"  BVHs", grouped(statistics.bvhs)},
                    {"  BVH nodes", grouped(statistics.nodes)},
                    {"  greatest BVH depth", grouped(statistics.depth)},
                    {"  mean children of a node", fmt::format("{:.2f}", statistics.fan_out)},
                    {"  nodes and leaves on a random line", fmt::format("{:.2f}", statistics.cost)},
                    {"  device memory", byte_size(statistics.bytes)}});
}

double share_of(std::uint64_t steps, const app::RobustShare& sample) {
  return static_cast<double>(steps) / static_cast<double>(sample.steps);
}

JsonOutput robust_path_json(const app::RobustShare& sample) {
  JsonOutput solids = JsonOutput::array();
  for (const auto& [name, steps] : sample.solids) {
    solids.push(json_object({{"name", name.empty() ? JsonOutput() : JsonOutput(name)},
                             {"share", share_of(steps, sample)}}));
  }
  return json_object({{"photons", sample.photons},
                      {"steps", sample.steps},
                      {"share", share_of(sample.robust_steps, sample)},
                      {"solids", solids}});
}

std::string robust_path_text(const app::RobustShare& sample) {
  constexpr std::size_t most_named = 5;
  const auto row = [&](const std::string& label, std::uint64_t steps) {
    return TextRow{"  " + label, fmt::format("{:.3f}%", 100 * share_of(steps, sample))};
  };
  std::vector<TextRow> rows{row("in all", sample.robust_steps)};
  std::uint64_t others = sample.robust_steps;
  for (std::size_t i = 0; i < std::min(most_named, sample.solids.size()); ++i) {
    const auto& [name, steps] = sample.solids[i];
    rows.push_back(row(name.empty() ? "in the world" : "at " + quote(name), steps));
    others -= steps;
  }
  if (others > 0) {
    rows.push_back(row("at " + counted(sample.solids.size() - most_named, "other solid"), others));
  }
  return fmt::format("\nSteps on the slow, robust path, among {} of {}\n{}",
                     counted(sample.steps, "step"), counted(sample.photons, "photon"),
                     text_table("lr", rows));
}

/// The rest of the report holds even for a config that cannot be run here, so that is no error.
void add_robust_path(const app::LoadedDetector& detector, JsonOutput& json, std::string& text) {
  try {
    const Runtime runtime("serial");
    const app::RobustShare sample = app::sample_robust_share(detector);
    json.add("robust_path", robust_path_json(sample));
    text += robust_path_text(sample);
  } catch (const std::runtime_error& error) {
    json.add("robust_path", json_object({{"problem", error.what()}}));
    text +=
        fmt::format("\nSteps on the robust path were not counted: {}\n", printable(error.what()));
  }
}

}  // namespace

ExitStatus info_command(const Arguments& arguments) {
  Warnings warnings;
  std::optional<app::LoadedDetector> detector;
  if (arguments.config) detector.emplace(load_config(arguments, warnings), nullptr, warnings);
  report_warnings(warnings);
  const std::vector<BackendInfo> backends = list_backends();
  JsonOutput json = build_json(backends);
  std::string text = build_text(backends);
  if (detector) {
    json.add("geometry", geometry_json(detector->scene()));
    text += geometry_text(detector->scene());
    add_robust_path(*detector, json, text);
  }
  print_result(arguments, json, warnings, text);
  return ExitStatus::done;
}

}  // namespace aktis::cli

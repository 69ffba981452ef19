// aktis info
#include <fmt/format.h>

#include "core/base/format.hpp"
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

}  // namespace

ExitStatus info_command(const Arguments& arguments) {
  Warnings warnings;
  std::optional<app::LoadedDetector> detector;
  if (arguments.config) detector.emplace(load_config(arguments, warnings), nullptr, warnings);
  report_warnings(warnings);
  const std::vector<BackendInfo> backends = list_backends();
  JsonOutput json = build_json(backends);
  if (detector) json.add("geometry", geometry_json(detector->scene()));
  print_result(arguments, json, warnings,
               build_text(backends) + (detector ? geometry_text(detector->scene()) : ""));
  return ExitStatus::done;
}

}  // namespace aktis::cli

// aktis info
#include "drivers/console.hpp"
#include "drivers/setup.hpp"
#include "io/output/json.hpp"
#include "io/output/text.hpp"
#include "io/output/version.hpp"

namespace aktis::cli {
namespace {

constexpr auto object = JsonOutput::object;

JsonOutput build_json(const std::vector<BackendInfo>& backends) {
  JsonOutput list = JsonOutput::array();
  for (const BackendInfo& backend : backends) {
    JsonOutput devices = JsonOutput::array();
    for (const Device& device : backend.devices) {
      devices.push(object({{"name", device.name}, {"bytes", device.memory}}));
    }
    JsonOutput entry = object({{"name", backend.name}, {"devices", devices}});
    if (backend.devices.empty()) entry.add("problem", backend.problem);
    list.push(entry);
  }
  return object({{"version", program_version()}, {"kokkos", kokkos_version()}, {"backends", list}});
}

std::string build_text(const std::vector<BackendInfo>& backends) {
  std::vector<TextRow> rows;
  for (const BackendInfo& backend : backends) {
    if (backend.devices.empty()) {
      rows.push_back({"  " + backend.name, "no device: " + backend.problem});
    }
    for (std::size_t i = 0; i < backend.devices.size(); ++i) {
      const Device& device = backend.devices[i];
      std::string description = "device " + std::to_string(i) + ": " + device.name;
      if (device.memory > 0) description += ", " + byte_size(device.memory);
      rows.push_back({"  " + backend.name, description});
    }
  }
  return "Aktis " + program_version() + " with Kokkos " + kokkos_version() +
         "\n\nBackends, fastest first\n" + text_table("ll", rows);
}

JsonOutput geometry_json(const Scene& scene) {
  const SceneFigures& figures = scene.figures();
  return object({{"channels", scene.channels().size()},
                 {"placed_solids", figures.placed_solids},
                 {"triangles", figures.triangles},
                 {"placed_triangles", figures.placed_triangles},
                 {"bytes", figures.bytes},
                 {"trees", object({{"count", figures.trees},
                                   {"nodes", figures.nodes},
                                   {"depth", figures.depth},
                                   {"fan_out", figures.fan_out},
                                   {"cost", figures.cost}})}});
}

std::string geometry_text(const Scene& scene) {
  const SceneFigures& figures = scene.figures();
  return "\nGeometry\n" +
         text_table("lr", {{"  channels", grouped(scene.channels().size())},
                           {"  placed solids", grouped(figures.placed_solids)},
                           {"  triangles", grouped(figures.triangles)},
                           {"  placed triangles", grouped(figures.placed_triangles)},
                           {"  trees", grouped(figures.trees)},
                           {"  tree nodes", grouped(figures.nodes)},
                           {"  greatest tree depth", grouped(figures.depth)},
                           {"  mean children of a node", with_decimals(figures.fan_out, 2)},
                           {"  nodes and leaves on a random line", with_decimals(figures.cost, 2)},
                           {"  device memory", byte_size(figures.bytes)}});
}

ExitStatus info(const Arguments& arguments) {
  Warnings warnings;
  std::optional<Scene> scene;
  if (arguments.config) {
    Config config = load_config(arguments, warnings);
    scene.emplace(std::move(config.detector), config.sources, warnings);
  }
  report_warnings(warnings);

  const std::vector<BackendInfo> backends = list_backends();
  if (arguments.has("json")) {
    JsonOutput result = build_json(backends);
    if (scene) result.add("geometry", geometry_json(*scene));
    result.add("warnings", warnings);
    print(result.text());
  } else {
    print(build_text(backends) + (scene ? geometry_text(*scene) : ""));
  }
  return ExitStatus::done;
}

}  // namespace

Command info_command() {
  return {"info",
          "list backends and devices, and the size of a config's geometry",
          {},
          info,
          "[CONFIG]"};
}

}  // namespace aktis::cli

// aktis convert
#include <algorithm>
#include <fstream>

#include "core/base/format.hpp"
#include "drivers/app/output.hpp"
#include "drivers/cli/console.hpp"
#include "drivers/cli/setup.hpp"
#include "io/converted/converted.hpp"
#include "io/results/json.hpp"
#include "io/safe_write/pending_file.hpp"

namespace aktis::cli {
namespace {

struct Figure {
  std::string key;
  std::uint64_t value;
};

/// Goes by the name or else the content: a config never begins with "<".
bool is_xml(const std::filesystem::path& file) {
  if (file.extension() == ".gdml" || file.stem().extension() == ".gdml") return true;
  char first = 0;
  if (std::filesystem::is_regular_file(file)) std::ifstream(file) >> first;
  return first == '<';
}

Config load(const Arguments& arguments, Warnings& warnings) {
  const std::filesystem::path file = *arguments.config;
  if (!is_xml(file)) return load_config(arguments, warnings);
  const JsonOutput geometry = json_object({{"gdml", file.filename().string()}});
  return parse_config(json_object({{"geometry", geometry}}).text(), file, arguments.values("set"),
                      warnings);
}

/// Counts every copy, down from the world and with it.
std::uint64_t placed_volumes(const VolumeTree& tree, const std::string& file) {
  std::vector<std::uint64_t> counts(tree.logical.size(), 1);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    for (const std::uint32_t daughter : tree.logical[i].daughters) {
      for (const PhysicalVolume::Copy& copy : tree.physical[daughter].copies) {
        counts[i] += counts[copy.logical];
        if (counts[i] > UINT64_MAX / 2)
          throw InputError(file, "there are too many volumes to count");
      }
    }
  }
  return counts[tree.physical[tree.world].copies[0].logical];
}

std::vector<Figure> figures_of(const Detector& detector, std::size_t bytes) {
  std::vector<Figure> figures;
  if (const auto& tree = detector.tree) {
    figures = {{"placed_volumes", placed_volumes(*tree, tree->where)},
               {"physical_volumes", tree->physical.size()},
               {"logical_volumes", tree->logical.size()}};
  }
  std::uint64_t meshes = 0;
  std::uint64_t triangles = 0;
  for (const Shape& shape : detector.shapes) {
    const auto* mesh = std::get_if<Mesh>(&shape);
    meshes += mesh != nullptr ? 1 : 0;
    triangles += mesh != nullptr ? mesh->triangles.size() : 0;
  }
  figures.insert(figures.end(), {{"shapes", detector.shapes.size()},
                                 {"meshes", meshes},
                                 {"triangles", triangles},
                                 {"materials", detector.materials.size()},
                                 {"surfaces", detector.surfaces.size()},
                                 {"bytes", bytes}});
  return figures;
}

}  // namespace

ExitStatus convert_command(const Arguments& arguments) {
  const std::string target = arguments.required("output");
  std::optional<Reservation> reservation;
  if (!is_null_device(target)) {
    reservation.emplace(target, std::vector<std::filesystem::path>{*arguments.config},
                        FileKind::converted_geometry);
  }
  Warnings warnings;
  const Config config = load(arguments, warnings);
  report_warnings(warnings);
  const std::string bytes = converted_bytes(config.detector);
  JsonOutput json = JsonOutput::object();
  std::vector<TextRow> rows;
  for (auto [key, value] : figures_of(config.detector, bytes.size())) {
    json.add(key, value);
    std::replace(key.begin(), key.end(), '_', ' ');
    rows.push_back({key, grouped(value)});
  }
  if (const auto file = app::open_output(target, config.inputs, {}))
    app::write_and_commit(*file, bytes);
  print_result(arguments, json, warnings, text_table("lr", rows));
  return ExitStatus::done;
}

}  // namespace aktis::cli

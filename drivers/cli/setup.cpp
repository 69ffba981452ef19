#include "drivers/cli/setup.hpp"

#include <algorithm>
#include <climits>
#include <map>

#include "core/base/format.hpp"
#include "drivers/geant4/gun.hpp"

namespace aktis::cli {
namespace {

/// Nothing, unless the channels have several names.
std::string channels_by_name(const Scene& scene) {
  constexpr std::size_t most = 10;
  std::map<std::string_view, std::uint64_t> counts;
  for (const std::string_view name : channel_names(scene)) ++counts[name];
  if (counts.size() < 2 || counts.size() > most) return "";
  std::string text;
  for (const auto& [name, count] : counts) {
    text += (text.empty() ? ": " : ", ") + grouped(count) + " of \"" + std::string(name) + '"';
  }
  return text;
}

}  // namespace

Config load_config(const Arguments& arguments, Warnings& warnings, const Importer& importer) {
  return read_config(arguments.config.value(), arguments.values("set"), warnings,
                     OpenSolids::refuse, importer);
}

Config load_run(const Arguments& arguments, Warnings& warnings, const Importer& importer) {
  Config config = load_config(arguments, warnings, importer);
  geant4::fire_guns(config, warnings);
  require_light(config);
  return config;
}

void require_light(const Config& config) {
  if (std::any_of(config.sources.begin(), config.sources.end(), may_emit)) return;
  const auto is_noisy = [](const Sensor& sensor) { return sensor.dark_rate > 0; };
  const std::vector<Sensor> sensors = config.readout.value_or(Readout{}).sensors;
  if (std::any_of(sensors.begin(), sensors.end(), is_noisy)) return;
  throw InputError(config.inputs.at(0).string() + ": /sources",
                   R"(the run has no photons; it needs a source such as )"
                   R"({"type": "point", "photons": 1000, "wavelength": 400})");
}

Option backend_option() {
  return {"backend", "NAME", "one that `aktis info` lists; default: the fastest with a device"};
}

Option device_option() { return {"device", "N", "which of the backend's devices, from 0"}; }

Runtime start_runtime(const Arguments& arguments) {
  std::optional<int> device;
  if (const auto index = arguments.count("device", INT_MAX)) device = static_cast<int>(*index);
  return Runtime(arguments.value("backend"), device);
}

IndexNames index_names_of(const Scene& scene, const std::optional<ChannelIds>& ids) {
  IndexNames index_names;
  index_names.channels = scene.channels();
  for (const Material& material : scene.detector().materials) {
    index_names.materials.emplace_back(material.name);
  }
  for (std::uint32_t placed = 0; placed < scene.statistics().placed_solids; ++placed) {
    index_names.solids.emplace_back(scene.solid(placed).name);
  }
  for (const Surface& surface : scene.detector().surfaces)
    index_names.surfaces.emplace_back(surface.name);
  if (!ids) return index_names;
  if (ids->ids.size() != index_names.channels.size()) {
    throw InputError(ids->where,
                     "it has " + counted(ids->ids.size(), "id") + ", but the detector has " +
                         counted(index_names.channels.size(), "channel") + channels_by_name(scene));
  }
  index_names.channel_ids = ids->ids;
  return index_names;
}

std::optional<SensorTables> match_readout(const Config& config, const Scene& scene,
                                          Warnings& warnings) {
  if (!config.readout) return {};
  return SensorTables(*config.readout, channel_names(scene), warnings);
}

std::string photon_text(const PhotonId& id) {
  return "photon " + std::to_string(id.photon) + " of event " + std::to_string(id.event);
}

std::string replay_command(const Arguments& arguments, const PhotonId& id) {
  std::string config = arguments.config.value();
  if (config.rfind('-', 0) == 0) config = "./" + config;
  std::string line = shell_quoted(arguments.program) + " trace " + shell_quoted(config);
  for (const std::string& change : arguments.values("set")) {
    line += " --set " + shell_quoted(change);
  }
  return line + " --event " + std::to_string(id.event) + " --photon " + std::to_string(id.photon);
}

}  // namespace aktis::cli

#include "io/results/maps/provenance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "core/base/format.hpp"
#include "geometry/shapes/faces/boundary.hpp"
#include "io/config/sections.hpp"
#include "io/results/maps/detector_hashes.hpp"
#include "io/results/version.hpp"
#include "io/text/checksum.hpp"

namespace aktis {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Pointer = Json::json_pointer;
using Hashes = std::map<std::string, std::string>;

/// A config may have a higher step limit than the map if the map's stopped at most this share.
constexpr double negligible_share = 1e-4;

/// The keys of a resolved config that bear on visibility.
Json detector_keys(const Json& config) {
  Json detector;
  for (const char* key : {"geometry", "materials", "parts", "surfaces"}) {
    detector[key] = config.value(key, Json::object());
  }
  for (Json& material : detector["materials"]) {
    if (material.is_object()) material.erase("scintillation");
  }
  return detector;
}

/// The canonical path of each file that a string in `json` names, by that string's JSON pointer.
std::map<std::string, fs::path> named_files(const Json& json, const Config& config) {
  std::map<std::string, fs::path> files;
  const Json leaves = json.flatten();
  for (const auto& [pointer, value] : leaves.items()) {
    if (!value.is_string()) continue;
    const fs::path path = config.inputs.at(0).parent_path() / value.get<std::string>();
    std::error_code error;
    if (fs::is_regular_file(path, error)) files[pointer] = fs::canonical(path, error);
  }
  return files;
}

/// The hashes of the detector's input files, by the JSON pointer that names each. A file that only
/// a GDML file includes is listed by its own name.
Hashes file_hashes(const Config& config) {
  const Json whole = Json::parse(config.resolved);
  std::map<std::string, fs::path> files = named_files(detector_keys(whole), config);
  std::set<fs::path> named;
  for (const auto& entry : named_files(whole, config)) named.insert(entry.second);
  for (std::size_t i = 1; whole.at("geometry").contains("gdml") && i < config.inputs.size(); ++i) {
    std::error_code error;
    const fs::path path = fs::canonical(config.inputs[i], error);
    if (!error && named.count(path) == 0) files[as_utf8(path.filename().string())] = path;
  }
  std::map<fs::path, std::string> by_path;
  Hashes hashes;
  for (const auto& [key, path] : files) {
    if (by_path.count(path) == 0) {
      Crc64 crc;
      add_file(path, crc);
      by_path[path] = hexadecimal(crc.checksum());
    }
    hashes[key] = by_path[path];
  }
  return hashes;
}

Hashes hashes_of(const Detector& detector) {
  Hashes hashes;
  for (const auto& [pointer, hash] : detector_hashes(detector)) {
    hashes[as_utf8(pointer)] = hexadecimal(hash);
  }
  return hashes;
}

/// The first key of `own` that `other` lacks or gives another hash; empty if there is none.
std::string first_change(const Hashes& own, const Hashes& other) {
  for (const auto& [key, hash] : own) {
    if (other.count(key) == 0 || other.at(key) != hash) return key;
  }
  return "";
}

/// Whether a mesh or a table of placements was given in memory.
bool has_memory_inputs(const Json& detector, const Hashes& files) {
  const Json leaves = detector.flatten();
  const auto members = leaves.items();
  return std::any_of(members.begin(), members.end(), [&](const auto& member) {
    const std::string key = Pointer(member.key()).back();
    return (key == "mesh" || key == "placements") && files.count(member.key()) == 0;
  });
}

/// Whether the map's config, `mapped`, gives this detector when it is read in the folder of
/// `config`. This keeps the defaults that another version filled in from counting as a difference.
bool reads_as(const Json& mapped, const Config& config, const Detector& detector) {
  try {
    Warnings known;
    return detector_hashes(parse_config(mapped.dump(), config.inputs.at(0), {}, known).detector) ==
           detector_hashes(detector);
  } catch (const InputError&) {
    return false;
  }
}

/// The name of a noble liquid that the config uses with its built-in Rayleigh length, or empty.
std::string builtin_noble_liquid(const Json& config) {
  const Json leaves = config.flatten();
  for (const auto& leaf : leaves.items()) {
    if (leaf.value() != "liquid_argon" && leaf.value() != "liquid_xenon") continue;
    const Pointer place(leaf.key());
    auto name = leaf.value().get<std::string>();
    const bool is_builtin =
        place.back() == "builtin"
            ? !config.contains(place.parent_pointer() / "rayleigh_length")
            : place.back() != "name" && !config.contains(Pointer("/materials") / name);
    if (is_builtin) return name;
  }
  return "";
}

}  // namespace

std::string provenance_of(const Config& config, const Detector& detector, const MapSettings& map) {
  const Quantiles quantiles = quantiles_of(map.wavelength);
  const bool is_line = quantiles.front() == quantiles.back();
  return Json{{"version", program_version()},
              {"exact_curves", true},
              {"detector", hashes_of(detector)},
              {"files", file_hashes(config)},
              {"wavelengths", is_line ? Quantiles(2, quantiles.front()) : quantiles}}
      .dump();
}

MapProvenance::MapProvenance(const std::string& name, const MapFileHeader& header) {
  try {
    config::Document document(name + ": /config", header.config);
    const Json& config = document.root();
    const Json summary = Json::parse(header.summary);
    const Json &map = config.at("map"), &run = config.at("run");
    detector_ = detector_keys(config).dump();
    wavelength_ = Json{{"wavelength", map.value("wavelength", Json())}}.dump();
    if (map.contains("medium")) medium_ = map["medium"].get<std::string>();
    velocity_ = run.at("velocity").get<std::string>();
    max_steps_ = run.at("max_steps").get<std::uint32_t>();
    stopped_ = summary.at("fates").at("step_limit").get<double>() /
               std::max(summary.at("photons").get<double>(), 1.0);
    if (header.provenance.empty()) return;
    const Json provenance = Json::parse(header.provenance);
    provenance.at("version").get_to(version_);
    exact_curves_ = provenance.value("exact_curves", false);
    provenance.at("detector").get_to(hashes_);
    provenance.at("files").get_to(files_);
    provenance.at("wavelengths").get_to(spectrum_);
  } catch (const Json::exception& error) {
    throw InputError(name, std::string("its /config, /summary or /provenance is damaged: ") +
                               printable(error.what()));
  }
}

Quantiles MapProvenance::spectrum(const Config& config) const {
  if (spectrum_.size() >= 2) return spectrum_;
  try {
    Warnings known;
    config::Document document("", wavelength_);
    config::Context context(config.inputs.at(0), known);
    return quantiles_of(config::read_wavelength(config::Node(document).at("wavelength"), context));
  } catch (const InputError&) {
    return {};
  }
}

std::string MapProvenance::difference(const Config& config, const Detector& detector,
                                      bool timed) const {
  const std::uint32_t limit = config.run.max_steps;
  if (limit < max_steps_ || (limit > max_steps_ && stopped_ > negligible_share)) {
    return fmt::format("/run/max_steps is {}, not {}", limit, max_steps_);
  }
  const std::string velocity = config.run.velocity == Velocity::group ? "group" : "phase";
  if (timed && velocity != velocity_ && !dispersive_ranges(detector).empty()) {
    return fmt::format("/run/velocity is {}, not {}", quote(velocity), quote(velocity_));
  }
  return detector_difference(config, detector);
}

bool MapProvenance::has_facets_for(const Detector& detector) const {
  const auto is_curved = [](const Shape& shape) {
    const auto* solid = std::get_if<CsgSolid>(&shape);
    if (solid == nullptr) return false;
    const std::vector<BoundaryFace>& faces = solid->boundary().faces;
    return !std::all_of(faces.begin(), faces.end(),
                        [](const BoundaryFace& face) { return face.part.is_flat(); });
  };
  return !exact_curves_ && std::any_of(detector.shapes.begin(), detector.shapes.end(), is_curved);
}

/// The hashes of the detector decide, and the config and its files only name the cause. But another
/// version may build other shapes from the same input, so for its maps the input decides.
std::string MapProvenance::detector_difference(const Config& config,
                                               const Detector& detector) const {
  const bool has_hashes = !hashes_.empty();
  const std::string part = has_hashes ? first_change(hashes_of(detector), hashes_) : "";
  if (has_hashes && part.empty()) return "";

  const Json own = detector_keys(Json::parse(config.resolved));
  Json mapped = Json::parse(detector_);
  if (const std::string liquid = has_hashes ? "" : builtin_noble_liquid(mapped); !liquid.empty()) {
    return "the built-in " + liquid + " had another Rayleigh length in Aktis 0.1";
  }
  const Hashes files = file_hashes(config);
  for (const auto& [key, hash] : files) {
    const bool is_named = key.front() == '/';
    const Json name = is_named ? own.at(Pointer(key)) : Json(key);
    const auto old = files_.find(key);
    if (old != files_.end() && old->second != hash) {
      return "the file " + name.dump() + (is_named ? " at " + key : "") + " has other contents";
    }
    if (!is_named || !mapped.contains(Pointer(key))) continue;
    // The map may name the same file by another path. Without a hash, equal file names must do.
    Json& old_name = mapped[Pointer(key)];
    if (old != files_.end() ||
        (old_name.is_string() && fs::path(old_name.get<std::string>()).filename() ==
                                     fs::path(name.get<std::string>()).filename())) {
      old_name = name;
    }
  }
  const bool is_other_version = version_ != program_version() || !exact_curves_;
  const std::string change = config::config_difference(own.dump(), mapped.dump());
  if (!change.empty()) return is_other_version && reads_as(mapped, config, detector) ? "" : change;
  if (!has_hashes || (is_other_version && !has_memory_inputs(own, files))) return "";
  return printable(part) + " was read from other data" +
         (is_other_version
              ? " in memory, or else the map's version of Aktis built other shapes from them"
              : "");
}

}  // namespace aktis

// Reads a config file into a checked description of a detector, its sources and a run.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/readout.hpp"
#include "core/model/results.hpp"
#include "core/model/run_settings.hpp"
#include "geometry/detector.hpp"
#include "io/config/geometry/importer.hpp"

namespace aktis {

struct MapSections;

/// The user's own id for each channel. No two are equal. Their number can be checked only once the
/// scene is built.
struct ChannelIds {
  std::string where;
  std::vector<std::uint64_t> ids;
};

struct Config {
  Detector detector;
  std::vector<Source> sources;
  RunSettings run;
  std::optional<Readout> readout;
  std::optional<ChannelIds> channel_ids;
  std::shared_ptr<const MapSections> maps;  ///< for light maps and reconstruction
  std::optional<std::filesystem::path> output_file;
  Keep keep{true, false, false};  ///< what an output file holds
  ReadoutKeep keep_readout;       ///< what it holds of the readout, if there is one
  /// JSON text: the config with overrides applied and defaults filled in.
  std::string resolved;
  /// The config and every file that it names.
  std::vector<std::filesystem::path> inputs;
  /// For each shape that came from a mesh file, the length of the file's unit in mm.
  std::map<std::uint32_t, double> mesh_units;
};

/// What to do with a mesh file that is not closed, on an item without "outside". A detector that
/// keeps one can be checked, but not simulated.
enum class OpenSolids { refuse, keep };

/// Each override is POINTER=JSON. Throws InputError.
Config read_config(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                   Warnings& warnings, OpenSolids open_solids = OpenSolids::refuse,
                   const Importer& importer = {});

/// read_config for the text of `file`, which itself is not opened.
Config parse_config(std::string_view text, const std::filesystem::path& file,
                    const std::vector<std::string>& overrides, Warnings& warnings,
                    OpenSolids open_solids = OpenSolids::refuse, const Importer& importer = {});

}  // namespace aktis

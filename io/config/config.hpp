// The run config: JSON in, a checked description out.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/description.hpp"
#include "core/error.hpp"
#include "core/results.hpp"
#include "geometry/detector.hpp"

namespace aktis {

struct Config {
  Detector detector;
  std::vector<Source> sources;
  RunSettings run;
  std::optional<std::filesystem::path> output_file;
  Keep keep{true, false, false};  ///< what an output file holds
  /// JSON text: the config with overrides applied and defaults filled in.
  std::string resolved;
  /// The config and every file that it names.
  std::vector<std::filesystem::path> inputs;
};

/// Each override is POINTER=JSON. Throws InputError.
Config read_config(const std::filesystem::path& file, const std::vector<std::string>& overrides,
                   Warnings& warnings);

/// read_config for the text of `file`, which itself is not opened.
Config parse_config(std::string_view text, const std::filesystem::path& file,
                    const std::vector<std::string>& overrides, Warnings& warnings);

}  // namespace aktis

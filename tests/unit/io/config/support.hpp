// Reading variations of one small config, as if it lay beside the sample of format 1.
#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "io/config/config.hpp"
#include "tests/support/input_files.hpp"

namespace aktis::config_test {

using test::decompressed;

using Overrides = std::vector<std::string>;

inline const std::filesystem::path folder = AKTIS_SOURCE_DIR "/tests/data/configs_format1";

inline const std::string base = R"({
  "materials": {"air": {"refractive_index": 1}, "glass": {"refractive_index": 1.5}},
  "surfaces": {"black": {"absorb": 1}},
  "geometry": {"world": "air",
               "items": [{"shape": {"type": "sphere", "radius": 5}, "inside": "glass"}]},
  "sources": [{"type": "point", "photons": 10, "wavelength": 400}]
})";

inline Config read(const Overrides& overrides, const std::string& text = base) {
  Warnings ignored;
  return parse_config(text, folder / "test.json", overrides, ignored);
}

inline Warnings warnings_of(const Overrides& overrides) {
  Warnings warnings;
  parse_config(base, folder / "test.json", overrides, warnings);
  return warnings;
}

/// The message from the config's bare name on, or "accepted".
inline std::string error_of(const Overrides& overrides, const std::string& text = base) {
  try {
    read(overrides, text);
  } catch (const InputError& error) {
    return std::string(error.what()).substr(folder.string().size() + 1);
  }
  return "accepted";
}

}  // namespace aktis::config_test

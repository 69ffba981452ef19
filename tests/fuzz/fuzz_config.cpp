// A libFuzzer target: any text must give a config or an InputError. Seed it with
// tests/data/configs_format1/*.json. A layout or a mesh within the limits can take minutes here;
// -fork=1 goes on past those.
#include <cstdint>
#include <cstdlib>

#include "io/config/config.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer sets the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  // Keeps the files that a config names within the sample's folder.
  for (const char* escape : {"\"/", "..", "\\u", "\\/"}) {
    if (input.find(escape) != std::string_view::npos) return 0;
  }
  // What follows a zero byte is an override.
  const std::size_t zero = input.find('\0');
  std::vector<std::string> overrides;
  if (zero != std::string_view::npos) overrides.emplace_back(input.substr(zero + 1));

  const char* const file = AKTIS_SOURCE_DIR "/tests/data/configs_format1/fuzz.json";
  aktis::Warnings warnings;
  std::string resolved;
  try {
    resolved = aktis::parse_config(input.substr(0, zero), file, overrides, warnings).resolved;
  } catch (const aktis::InputError&) {
    return 0;
  }
  if (aktis::parse_config(resolved, file, {}, warnings).resolved != resolved) std::abort();
  return 0;
}

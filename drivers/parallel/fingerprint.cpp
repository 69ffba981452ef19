#include "drivers/parallel/fingerprint.hpp"

#include <fmt/format.h>

#include <random>

#include "core/base/format.hpp"
#include "io/config/json/document.hpp"
#include "io/results/version.hpp"
#include "io/text/checksum.hpp"

namespace aktis::parallel {
namespace {

namespace fs = std::filesystem;

/// The text is the version, the config's hash and the files', with a space after the first two.
std::string version_in(const std::string& text) { return text.substr(0, text.find(' ')); }

}  // namespace

Fingerprint::Fingerprint(const Config& config) : config_(config.resolved) {
  std::error_code error;
  for (std::size_t i = 1; i < config.inputs.size(); ++i) {  // the first is the config itself
    const fs::path& path = config.inputs[i];
    if (fs::is_regular_file(path, error))
      inputs_.push_back({path, fs::last_write_time(path, error)});
  }
}

const std::string& Fingerprint::text() {
  if (!text_.empty()) return text_;
  Crc64 config, files;
  const std::string canonical_config = config::canonical_config(config_);
  config.process_bytes(canonical_config.data(), canonical_config.size());
  std::uint64_t unrepeatable = 0;
  for (const Input& input : inputs_) {
    add_file(input.path, files);
    std::error_code error;
    if (fs::last_write_time(input.path, error) != input.written) {
      unrepeatable = std::uint64_t{std::random_device{}()} + 1;
    }
  }
  text_ = fmt::format("{} {} {}", program_version(), hexadecimal(config.checksum()),
                      hexadecimal(files.checksum() ^ unrepeatable));
  return text_;
}

std::string mismatch(const JobIdentity& identity, const JobIdentity& reference) {
  const ShardHeader &a = identity.header, &b = reference.header;
  if (a.kind != b.kind)
    return fmt::format("it is of `aktis {}`, not of `aktis {}`", a.kind, b.kind);
  if (version_in(a.fingerprint) != version_in(b.fingerprint)) {
    return fmt::format("it is of Aktis {}, not {}", version_in(a.fingerprint),
                       version_in(b.fingerprint));
  }
  if (a.fingerprint != b.fingerprint) {
    const std::string difference = config::config_difference(identity.config, reference.config);
    return difference.empty() ? "a file that its config names had other contents"
                              : "its config differs: " + difference;
  }
  if (a.units != b.units) {
    return fmt::format("its job has {} of work, not {}", counted(a.units, "unit"),
                       grouped(b.units));
  }
  return "";
}

}  // namespace aktis::parallel

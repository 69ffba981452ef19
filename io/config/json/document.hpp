// A config's JSON text, parsed and with overrides applied.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace aktis::limits {
inline constexpr std::size_t config_bytes = std::size_t{64} << 20U;
inline constexpr std::size_t config_depth = 256;  ///< of objects and lists within each other
}  // namespace aktis::limits

namespace aktis::config {

/// Who gave the overrides. Messages mention `--set` only for the command line.
enum class OverrideSource { command_line, program };

/// Every failure is an InputError.
class Document {
 public:
  /// Takes comments and a byte-order mark; refuses a key that appears twice.
  Document(std::string file, std::string_view text,
           OverrideSource source = OverrideSource::command_line);
  ~Document();

  /// Takes POINTER=JSON, and makes any objects that are missing on the way.
  void set(const std::string& assignment);

  /// "FILE: POINTER"
  std::string place(const std::string& pointer) const;
  /// Whether an override set the value at `pointer`, a part of it, or something that contains it.
  bool is_overridden(const std::string& pointer) const;
  /// A remark such as " (from --set)" if the command line overrode that value, and else "".
  std::string origin(const std::string& pointer) const;
  nlohmann::json& root() { return *root_; }
  std::string text() const;

 private:
  std::string file_;
  OverrideSource source_;
  std::unique_ptr<nlohmann::json> root_;
  std::vector<std::string> overridden_;  ///< pointers, in the order of their application
};

/// A resolved config with another /run/seed.
std::string with_seed(const std::string& resolved, std::uint64_t seed);

/// A resolved config with one spelling for equal numbers, and without the keys that cannot change a
/// result, such as the output's name.
std::string canonical_config(const std::string& resolved);
/// The first place at which two canonical configs differ, as in "/run/seed is 2, not 1"; or "".
std::string config_difference(const std::string& resolved, const std::string& reference);

/// "/" and the key, escaped as in RFC 6901.
std::string pointer_step(std::string_view key);
/// Whether the pointer `inner` is `outer`, or points into it.
bool is_within(const std::string& inner, const std::string& outer);

}  // namespace aktis::config

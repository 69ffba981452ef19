// A JSON file with the command line's overrides applied.
#pragma once

#include <cstddef>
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

/// Every failure is an InputError.
class Document {
 public:
  /// Takes comments and a byte-order mark; refuses a key that appears twice.
  Document(std::string file, std::string_view text);
  ~Document();

  /// Takes POINTER=JSON, and makes any objects that are missing on the way.
  void set(const std::string& assignment);

  /// The file and the pointer.
  std::string place(const std::string& pointer) const;
  /// A remark in brackets if an override touched the value at `pointer`, and else nothing.
  std::string origin(const std::string& pointer) const;
  nlohmann::json& root() { return *root_; }
  std::string text() const;

 private:
  std::string file_;
  std::unique_ptr<nlohmann::json> root_;
  std::vector<std::string> overridden_;  ///< pointers, in the order of their application
};

/// A resolved config without what cannot change a result, such as the output's name.
std::string canonical_config(const std::string& resolved);
/// The first place at which two essences differ, as in "/run/seed is 2, not 1"; or nothing.
std::string config_difference(const std::string& resolved, const std::string& reference);
/// The same, among the keys that describe the detector.
std::string detector_difference(const std::string& resolved, const std::string& reference);

/// "/" and the key, escaped as in RFC 6901.
std::string pointer_step(std::string_view key);

}  // namespace aktis::config

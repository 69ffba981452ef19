// What the user gave a command.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace aktis::cli {

struct Arguments {
  std::string program;  ///< as it was called
  std::optional<std::string> config;
  std::vector<std::string> operands;                        ///< other than the config
  std::map<std::string, std::vector<std::string>> options;  ///< by long name

  bool has(const std::string& option) const { return options.count(option) > 0; }
  std::vector<std::string> values(const std::string& option) const;
  std::optional<std::string> value(const std::string& option) const;
  /// Throws InputError if the option is missing.
  std::string required(const std::string& option) const;
  /// A whole number, such as 1000 or 1e3. Throws InputError for anything else, or above `most`.
  std::optional<std::uint64_t> count(const std::string& option,
                                     std::uint64_t most = UINT64_MAX) const;
};

/// `word` as a POSIX shell must be given it.
std::string shell_quoted(const std::string& word);

}  // namespace aktis::cli

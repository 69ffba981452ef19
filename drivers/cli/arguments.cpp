#include "drivers/cli/command.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <cstdlib>

#include "core/base/error.hpp"
#include "core/base/format.hpp"

namespace aktis::cli {
namespace {

std::optional<std::uint64_t> parse_count(const std::string& text) {
  const char* const end = text.c_str() + text.size();
  std::uint64_t count = 0;
  const auto [stop, error] = std::from_chars(text.c_str(), end, count);
  if (error == std::errc{} && stop == end) return count;

  if (text.empty() || text.find_first_not_of("0123456789.eE+") != std::string::npos) return {};
  char* real_stop = nullptr;
  const double real = std::strtod(text.c_str(), &real_stop);
  // From 2^53 on, the text may have been rounded to another whole number.
  if (real_stop != end || real != std::floor(real) || real >= 0x1p53) return {};
  return static_cast<std::uint64_t>(real);
}

}  // namespace

std::vector<std::string> Arguments::values(const std::string& option) const {
  return has(option) ? options.at(option) : std::vector<std::string>{};
}

std::optional<std::string> Arguments::value(const std::string& option) const {
  const std::vector<std::string> all = values(option);
  if (all.empty()) return {};
  return all.front();
}

std::string Arguments::required(const std::string& option) const {
  if (const auto given = value(option)) return *given;
  throw ArgumentError(
      option, option == "output" ? "name the file to write with -o FILE" : "this command needs it");
}

std::optional<std::uint64_t> Arguments::count(const std::string& option, std::uint64_t most) const {
  const std::optional<std::string> text = value(option);
  if (!text) return {};
  const std::optional<std::uint64_t> number = parse_count(*text);
  if (!number || *number > most) {
    const std::string range = most == UINT64_MAX ? "" : " to " + grouped(most);
    throw InputError("--" + option,
                     fmt::format("expected a whole number from 0{}, not {}", range, quote(*text)));
  }
  return number;
}

std::string shell_quoted(const std::string& word) {
  const char* const plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./=:,";
  if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace aktis::cli

#include "io/text/strings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace aktis::text {
namespace {

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

}  // namespace

bool Lines::next(std::string_view& line) {
  if (rest_.empty()) return false;
  line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
  ++number_;
  return true;
}

std::string_view trimmed(std::string_view s) {
  constexpr std::string_view no_break = "\xC2\xA0";
  while (!s.empty() && (is_space(s.front()) || starts_with(s, no_break))) {
    s.remove_prefix(is_space(s.front()) ? 1 : 2);
  }
  while (!s.empty() && (is_space(s.back()) || ends_with(s, no_break))) {
    s.remove_suffix(is_space(s.back()) ? 1 : 2);
  }
  return s;
}

std::string_view take_word(std::string_view& s) {
  while (!s.empty() && is_space(s.front())) s.remove_prefix(1);
  const std::string_view word = s.substr(0, std::find_if(s.begin(), s.end(), is_space) - s.begin());
  s.remove_prefix(word.size());
  return word;
}

std::vector<std::string_view> split_words(std::string_view s, char separator) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0, i = 0; i <= s.size(); ++i) {
    if (i < s.size() && s[i] != separator && !is_space(s[i])) continue;
    if (i > start) words.push_back(s.substr(start, i - start));
    start = i + 1;
  }
  return words;
}

bool is_among(std::string_view word, std::string_view words) {
  while (!word.empty() && !words.empty()) {
    if (take_word(words) == word) return true;
  }
  return false;
}

std::string lower_case(std::string_view s) {
  std::string result(s);
  std::transform(result.begin(), result.end(), result.begin(), lower);
  return result;
}

bool is_word(std::string_view s, std::string_view lower_word) {
  return std::equal(s.begin(), s.end(), lower_word.begin(), lower_word.end(),
                    [](char a, char b) { return lower(a) == b; });
}

std::string replaced(std::string_view s, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = s.find(from); at != std::string_view::npos; at = s.find(from)) {
    result.append(s.substr(0, at)).append(to);
    s.remove_prefix(at + from.size());
  }
  return result.append(s);
}

std::optional<double> to_number(std::string_view s) {
  if (s.size() > 1 && s[0] == '+' && s[1] != '-') s.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(s.data(), s.data() + s.size(), value);
  if (error != std::errc() || end != s.data() + s.size() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

std::string at_line(const std::string& file, std::size_t line) {
  return fmt::format("{}: line {}", file, line);
}

}  // namespace aktis::text

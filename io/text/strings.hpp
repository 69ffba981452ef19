// Scanning text: lines, words and numbers. None of it depends on the locale.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace aktis::text {

/// The lines of a text whose lines end in "\n".
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  /// False after the last line.
  bool next(std::string_view& line);
  /// The number of the line that next() gave last, from 1.
  std::size_t number() const { return number_; }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  std::size_t number_ = 0;
};

inline bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

inline bool starts_with(std::string_view s, std::string_view start) {
  return s.substr(0, start.size()) == start;
}

inline bool ends_with(std::string_view s, std::string_view end) {
  return s.size() >= end.size() && s.substr(s.size() - end.size()) == end;
}

inline bool contains(std::string_view s, std::string_view part) { return s.find(part) != s.npos; }

/// Without white space, no-break spaces included, at either end.
std::string_view trimmed(std::string_view s);
/// Removes the first word from `s` and returns it; empty if there is none.
std::string_view take_word(std::string_view& s);
/// The words between white space, and between `separator`s.
std::vector<std::string_view> split_words(std::string_view s, char separator = ' ');
/// Whether `word` is one of the space-separated `words`.
bool is_among(std::string_view word, std::string_view words);
std::string lower_case(std::string_view s);
/// Whether `s` is `lower_word` in any letter case.
bool is_word(std::string_view s, std::string_view lower_word);
std::string replaced(std::string_view s, std::string_view from, std::string_view to);

/// A finite number that takes up all of `s`, with a decimal point in any locale.
std::optional<double> to_number(std::string_view s);

/// "FILE: line N", the place of an InputError or a Diagnostic.
std::string at_line(const std::string& file, std::size_t line);

}  // namespace aktis::text

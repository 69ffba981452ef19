#include "io/tables/cell.hpp"

#include <algorithm>
#include <charconv>

#include "io/text/strings.hpp"

namespace aktis {
namespace {

bool means_missing(std::string_view content) {
  constexpr std::string_view words = "na n/a #n/a n.a. nan -nan null none - -- --- ? – —";
  return content.empty() || text::is_among(text::lower_case(content), words);
}

bool resembles_number(std::string_view content) {
  content.remove_prefix(std::min(content.find_first_not_of("+-.<>~("), content.size()));
  const bool full_width = content.substr(0, 3) >= "０" && content.substr(0, 3) <= "９";
  return full_width || (!content.empty() && text::is_digit(content[0])) ||
         text::is_word(content, "inf") || text::is_word(content, "infinity");
}

/// Drops a percent sign, makes a minus sign ASCII, and writes every sign that can only group
/// thousands as "'".
std::string simplified(std::string_view content) {
  if (text::ends_with(content, "%")) content = text::trimmed(content.substr(0, content.size() - 1));
  std::string s = text::replaced(content, "\xE2\x88\x92", "-");
  for (const char* gap : {" ", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99"})
    s = text::replaced(s, gap, "'");
  std::replace_if(
      s.begin(), s.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');  // Fortran's exponent
  return s;
}

/// Removes `mark` if it stands between groups of three digits in the whole part of `s`.
bool ungroup(std::string& s, char mark) {
  const std::size_t first = s.find(mark);
  if (first == std::string::npos) return true;
  const std::size_t start = s[0] == '-' || s[0] == '+' ? 1 : 0;
  const std::size_t end =
      std::min(s.find_first_not_of(std::string("0123456789") + mark, start), s.size());
  if (first == start || first > start + 3 || s[start] == '0' || s.rfind(mark) >= end ||
      (end - first) % 4 != 0)
    return false;
  for (std::size_t i = first; i < end; ++i) {
    if ((s[i] == mark) != ((i - first) % 4 == 0)) return false;
  }
  s.erase(std::remove(s.begin(), s.end(), mark), s.end());
  return true;
}

}  // namespace

std::optional<std::uint64_t> whole_number(std::string_view content) {
  const bool hexadecimal = text::is_word(content.substr(0, 2), "0x");
  content.remove_prefix(hexadecimal ? 2 : 0);
  std::uint64_t value = 0;
  const char *const first = content.data(), *const end = first + content.size();
  const auto [stop, error] = std::from_chars(first, end, value, hexadecimal ? 16 : 10);
  return error == std::errc{} && stop == end ? std::optional(value) : std::nullopt;
}

std::optional<double> cell_number(std::string_view content, Decimal decimal) {
  if (const auto whole = whole_number(content)) return static_cast<double>(*whole);
  std::string s = simplified(content);
  if (!ungroup(s, '\'') || !ungroup(s, decimal == Decimal::point ? ',' : '.')) return std::nullopt;
  std::replace(s.begin(), s.end(), ',', '.');
  if (text::ends_with(content, ",")) return std::nullopt;
  return text::to_number(s);
}

Cell read_cell(std::string_view content) {
  std::optional<double> value = text::to_number(content);
  if (!value && std::any_of(content.begin(), content.end(), text::is_digit)) {
    if (content.find(',') != std::string_view::npos) value = cell_number(content, Decimal::comma);
    if (!value) value = cell_number(content, Decimal::point);
  }
  if (value) return {content, *value, Cell::Kind::number, content.back() == '%'};
  if (means_missing(content)) return {content};
  return {content, 0, resembles_number(content) ? Cell::Kind::malformed : Cell::Kind::word};
}

}  // namespace aktis

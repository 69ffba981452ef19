#include "io/output/text.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace aktis {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U; }

/// The length of the character that `text` begins with, or 0 if it is ill-formed (RFC 3629).
std::size_t character_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  if (lead < 0xc2 || lead > 0xf4) return 0;
  const std::size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  if (text.size() < length) return 0;
  if (!std::all_of(text.begin() + 1, text.begin() + length, is_continuation)) return 0;
  const auto second = static_cast<unsigned char>(text[1]);
  const bool overlong = (lead == 0xe0 && second < 0xa0) || (lead == 0xf0 && second < 0x90);
  const bool out_of_range = (lead == 0xed && second > 0x9f) || (lead == 0xf4 && second > 0x8f);
  return overlong || out_of_range ? 0 : length;
}

std::string escaped(std::string_view bytes, bool (*unwanted)(unsigned char)) {
  std::string text;
  while (!bytes.empty()) {
    const auto lead = static_cast<unsigned char>(bytes[0]);
    const std::size_t length = unwanted(lead) ? 0 : character_length(bytes);
    if (length == 0) {
      text += "\\x" + hexadecimal(lead).substr(14);
    } else {
      text += bytes.substr(0, length);
    }
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::size_t width(const std::string& text) {
  return text.size() - std::count_if(text.begin(), text.end(), is_continuation);
}

}  // namespace

std::string as_utf8(std::string_view bytes) {
  return escaped(bytes, [](unsigned char byte) { return byte == 0; });
}

std::string printable(std::string_view bytes) {
  return escaped(bytes,
                 [](unsigned char byte) { return (byte < 0x20 && byte != '\n') || byte == 0x7f; });
}

std::string grouped(std::uint64_t count) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, ",");
  return text;
}

std::string counted(std::uint64_t count, const std::string& noun) {
  return grouped(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string with_decimals(double value, int decimals) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(decimals) << value;
  return text.str();
}

std::string with_digits(double value, int significant_digits) {
  std::ostringstream text;
  text << std::setprecision(significant_digits) << value;
  return text.str();
}

std::string byte_size(std::uint64_t bytes) {
  auto size = static_cast<double>(bytes);
  for (const char* unit : {" B", " kB", " MB", " GB"}) {
    if (size < 999.5) return with_digits(size, 3) + unit;
    size /= 1000;
  }
  return with_decimals(size, 2) + " TB";
}

std::string hexadecimal(std::uint64_t value) {
  std::ostringstream text;
  text << std::hex << std::setw(16) << std::setfill('0') << value;
  return text.str();
}

std::string text_table(std::string_view alignment, const std::vector<TextRow>& rows) {
  std::vector<std::size_t> widths(alignment.size());
  for (const TextRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths.at(i) = std::max(widths.at(i), width(printable(row[i])));
    }
  }
  std::string text;
  for (const TextRow& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = printable(row[i]);
      const std::string padding(widths[i] - width(cell), ' ');
      line += alignment[i] == 'r' ? padding + cell : cell + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + '\n';
  }
  return text;
}

}  // namespace aktis

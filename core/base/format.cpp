#include "core/base/format.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>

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
      text += fmt::format("\\x{:02x}", lead);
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

/// Lower case, and short enough to compare cheaply.
std::string folded(std::string_view word) {
  std::string result(word.substr(0, 64));
  for (char& c : result) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return result;
}

/// Insertions, deletions, substitutions and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> older(b.size() + 1), old(b.size() + 1), row(b.size() + 1);
  std::iota(old.begin(), old.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
    older.swap(old);
    old.swap(row);
  }
  return old.back();
}

/// Empty if none is near. Two words are near if few edits apart, or if one holds the other.
std::string_view nearest(std::string_view word, const Words& known) {
  const std::string a = folded(word);
  std::string_view best;
  std::size_t least = std::string::npos;
  for (const std::string_view candidate : known) {
    const std::string b = folded(candidate);
    const std::size_t distance = edit_distance(a, b);
    const bool held = std::min(a.size(), b.size()) >= 3 &&
                      (a.find(b) != std::string::npos || b.find(a) != std::string::npos);
    if ((held || 3 * distance <= std::max(a.size(), b.size())) && distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best;
}

}  // namespace

std::string as_utf8(std::string_view bytes) {
  return escaped(bytes, [](unsigned char byte) { return byte == 0; });
}

std::string printable(std::string_view bytes) {
  return escaped(bytes,
                 [](unsigned char byte) { return (byte < 0x20 && byte != '\n') || byte == 0x7f; });
}

std::string abridged(std::string_view bytes, std::size_t longest) {
  std::size_t end = std::min(bytes.size(), longest);
  while (end > 0 && end < bytes.size() && is_continuation(bytes[end])) --end;
  const auto is_control = [](unsigned char byte) { return byte < 0x20 || byte == 0x7f; };
  return escaped(bytes.substr(0, end), is_control) + (end < bytes.size() ? "..." : "");
}

std::string quote(std::string_view bytes) { return '"' + abridged(bytes) + '"'; }

std::string join(const Words& words, std::size_t most) {
  std::string text;
  for (std::size_t i = 0; i < std::min(words.size(), most); ++i) {
    text += (i == 0 ? "" : ", ") + abridged(words[i], 120);
  }
  return words.size() > most ? fmt::format("{} and {} more", text, words.size() - most) : text;
}

std::string unknown_word(std::string_view kind, std::string_view word, const Words& known) {
  const std::string_view near = nearest(word, known);
  return fmt::format("unknown {} {}{} ({})", kind, quote(word),
                     near.empty() ? "" : "; did you mean " + quote(near) + "?",
                     known.empty() ? "there are none" : "known: " + join(known));
}

std::string format_number(double value, int digits) {
  return fmt::format("{:.{}g}", value + 0.0, digits);
}

std::string grouped(std::uint64_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string byte_size(std::uint64_t bytes) {
  auto size = static_cast<double>(bytes);
  for (const char* unit : {"B", "kB", "MB", "GB"}) {
    if (size < 999.5) return fmt::format("{:.3g} {}", size, unit);
    size /= 1000;
  }
  return fmt::format("{:.2f} TB", size);
}

std::string hexadecimal(std::uint64_t value) { return fmt::format("{:016x}", value); }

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

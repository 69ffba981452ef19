#include "io/config/words.hpp"

#include <algorithm>
#include <cctype>
#include <locale>
#include <numeric>
#include <sstream>

namespace aktis::config {
namespace {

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

std::string printable(std::string_view text, std::size_t longest) {
  std::size_t end = std::min(text.size(), longest);
  // Cut between UTF-8 characters.
  while (end > 0 && end < text.size() && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80) {
    --end;
  }
  std::string result;
  for (const char c : text.substr(0, end)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x20 && byte != 0x7f) {
      result += c;
    } else {
      const char* const digits = "0123456789abcdef";
      result += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    }
  }
  return end < text.size() ? result + "..." : result;
}

std::string quote(std::string_view text) { return '"' + printable(text) + '"'; }

std::string format_number(double value) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out.precision(10);
  out << value;
  return out.str();
}

std::string join(const Words& words, std::size_t most) {
  std::string result;
  for (std::size_t i = 0; i < std::min(words.size(), most); ++i) {
    result += (i == 0 ? "" : ", ") + printable(words[i], 120);
  }
  if (words.size() > most) result += " and " + std::to_string(words.size() - most) + " more";
  return result;
}

std::string unknown_word(std::string_view kind, std::string_view word, const Words& known) {
  std::string message = "unknown " + std::string(kind) + " " + quote(word);
  const std::string_view near = nearest(word, known);
  if (!near.empty()) message += "; did you mean " + quote(near) + "?";
  return message + (known.empty() ? " (there are none)" : " (known: " + join(known) + ")");
}

}  // namespace aktis::config

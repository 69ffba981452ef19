#include "io/tables/header/tokens.hpp"

#include <algorithm>
#include <map>

#include "io/text/strings.hpp"

namespace aktis {
namespace {

constexpr std::size_t longest_unit = 5;  // words

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Whether s[i] stands between words. A point or a hyphen within a number, as in "cm-1", does not.
bool is_gap(std::string_view s, std::size_t i) {
  if (s[i] == '.' || s[i] == '-') return i + 1 == s.size() || !text::is_digit(s[i + 1]);
  return text::is_space(s[i]) || std::string_view("_/,;:=|*\"')#!?").find(s[i]) != s.npos;
}

/// After the bracket that closes the one at `open`.
std::size_t bracket_end(std::string_view s, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < s.size(); ++i) {
    depth += s[i] == '(' ? 1 : s[i] == ')' ? -1 : 0;
    if (depth == 0) return i + 1;
  }
  return s.size();
}

/// "absLenCm" and "lengthcm" end in a word of their own.
std::size_t before_joined_unit(std::string_view word) {
  if (word.size() > 64 || parse_unit(word)) return word.size();
  for (std::size_t i = 1; i < word.size(); ++i) {
    const bool rises =
        word[i] >= 'A' && word[i] <= 'Z' && word[i - 1] >= 'a' && is_letter(word[i - 1]);
    const std::string tail = text::lower_case(word.substr(i));
    const bool named = subject_of(text::lower_case(word.substr(0, i))) != Topic::unknown &&
                       is_among(tail, "nm um mm cm m km ps ns ev kev mev gev");
    if (named || (rises && parse_unit(word.substr(i)))) return i;
  }
  return word.size();
}

std::size_t word_end(std::string_view s, std::size_t start) {
  if (s[start] == '%') return start + 1;
  std::size_t i = start;
  while (i < s.size() && !is_gap(s, i) && s[i] != '(' && s[i] != '%') ++i;
  if (i < s.size() && s[i] == '(' && s[i - 1] == '^') i = bracket_end(s, i);
  return start + before_joined_unit(s.substr(start, i - start));
}

/// Of "(m)", "(in m)" and "(unit: m)".
std::optional<Unit> unit_in_brackets(std::string_view content) {
  for (const std::string_view lead : {"in ", "units", "unit", ":", "=", "of "}) {
    content = text::trimmed(content);
    if (content != "unitless" && text::is_word(content.substr(0, lead.size()), lead)) {
      content.remove_prefix(lead.size());
    }
  }
  return parse_unit(content);
}

std::vector<Token> split_tokens(std::string_view s) {
  std::vector<Token> tokens;
  for (std::size_t i = 0;;) {
    const std::size_t from = i;
    while (i < s.size() && is_gap(s, i)) ++i;
    if (i == s.size()) return tokens;
    const bool bracket = s[i] == '(';
    const std::size_t end = bracket ? bracket_end(s, i) : word_end(s, i);
    std::string_view word = s.substr(i, end - i);
    if (bracket) word = text::trimmed(word.substr(1, word.size() - (word.back() == ')' ? 2 : 1)));
    tokens.push_back({std::string(word), text::lower_case(word),
                      std::string(s.substr(from, i - from)), bracket});
    i = end;
  }
}

/// Joins the most words from `first` on that are a unit, and returns how many it took.
std::size_t take_unit(const std::vector<Token>& words, std::size_t first, Token& token) {
  std::size_t taken = 1;
  std::string joined;
  for (std::size_t n = 1; n <= longest_unit && first + n <= words.size(); ++n) {
    const Token& word = words[first + n - 1];
    if (word.bracket) break;
    joined += (n == 1 ? "" : word.gap) + word.text;
    const std::optional<Unit> unit = parse_unit(joined);
    if (!unit) continue;
    token = {joined, text::lower_case(joined), token.gap, false, unit};
    taken = n;
  }
  return taken;
}

}  // namespace

bool Token::is_number() const {
  const bool is_range = !bracket && !unit && text::is_digit(text.back()) &&
                        std::none_of(text.begin(), text.end(), is_letter);
  return is_range || (!bracket && text::to_number(text).has_value());
}

bool Token::is_weak() const {
  return is_among(lower,
                  "m s in us ms mic mum mus sec second foot yard inch meter metre mil "
                  "fs dm ft fraction percentage degree");
}

std::vector<Token> tokenize(std::string_view text) {
  const std::vector<Token> words = split_tokens(plain_spelling(text));
  std::vector<Token> tokens;
  for (std::size_t i = 0; i < words.size();) {
    Token token = words[i];
    if (token.bracket) token.unit = unit_in_brackets(token.text);
    i += take_unit(words, i, token);
    tokens.push_back(std::move(token));
  }
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    // Only the last "in" of a phrase can be the inch.
    const bool ends = tokens[i + 1].follows(",;|\t") || text::ends_with(tokens[i].gap, "_");
    if (tokens[i].lower == "in" && !tokens[i].bracket && (!ends || tokens[i + 1].unit)) {
      tokens[i].unit.reset();
    }
  }
  return tokens;
}

bool is_among(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    if (text::take_word(words) == word) return true;
  }
  return false;
}

Topic subject_of(std::string_view word) {
  static const auto subjects = [] {
    const std::initializer_list<std::pair<Topic, std::string_view>> lists{
        {Topic::wavelength, "wavelength wavelengths waveleng wavelen wave wl lambda"},
        {Topic::energy, "energy energies deposit deposits edep"},
        {Topic::length,
         "length lengths len l abslength attlength absorption attenuation scattering rayleigh "
         "extinction coefficient coefficients coeff coef abs att loss alpha mfp"},
        {Topic::position,
         "position positions pos coordinate coordinates coords location locations dimensions "
         "center centers centre centres placements offsets distances x y z xyz x0 y0 z0 x1 y1 z1 "
         "start end"},
        {Topic::time, "time times t t0 t1 delay delays transit"},
        {Topic::probability,
         "efficiency efficiencies qe pde reflectance reflectivity transmittance transmission "
         "probability"},
        {Topic::aside,
         "thickness thick diameter radius size pitch spacing width slit bandwidth resolution range "
         "step interval uncertainty uncertainties unc error errors err accuracy precision "
         "tolerance depth jitter concentration purity humidity shifter shifting"}};
    std::map<std::string_view, Topic> map;
    for (auto [subject, words] : lists) {
      while (!words.empty()) map.emplace(text::take_word(words), subject);
    }
    return map;
  }();
  const auto found = subjects.find(word);
  return found == subjects.end() ? Topic::unknown : found->second;
}

}  // namespace aktis

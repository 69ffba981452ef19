#include "io/tables/header/tokens.hpp"

#include <algorithm>
#include <map>

namespace aktis {
namespace {

bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Whether s[i] separates words. A point or a hyphen within a number, as in "cm-1", does not.
bool is_gap(std::string_view s, std::size_t i) {
  if (s[i] == '.' || s[i] == '-') return i + 1 == s.size() || !text::is_digit(s[i + 1]);
  return text::is_space(s[i]) || std::string_view("_/,;:=|*\"')#!?").find(s[i]) != s.npos;
}

/// The index after the bracket that closes the one at `open`.
std::size_t bracket_end(std::string_view s, std::size_t open) {
  int depth = 0;
  for (std::size_t i = open; i < s.size(); ++i) {
    depth += s[i] == '(' ? 1 : s[i] == ')' ? -1 : 0;
    if (depth == 0) return i + 1;
  }
  return s.size();
}

/// The length of `word` without a unit that is joined to its end, as in "absLenCm" or "lengthcm".
std::size_t before_joined_unit(std::string_view word) {
  if (word.size() > 64 || parse_unit(word)) return word.size();
  for (std::size_t i = 1; i < word.size(); ++i) {
    const bool rises =
        word[i] >= 'A' && word[i] <= 'Z' && word[i - 1] >= 'a' && is_letter(word[i - 1]);
    const std::string tail = text::lower_case(word.substr(i));
    const bool named = topic_of(text::lower_case(word.substr(0, i))) != Topic::unknown &&
                       text::is_among(tail, "nm um mm cm m km ps ns ev kev mev gev");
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

/// Reads the content of "(m)", "(in m)" or "(unit: m)".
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
                      std::string(s.substr(from, i - from)), bracket,
                      bracket ? unit_in_brackets(word) : std::nullopt});
    i = end;
  }
}

}  // namespace

bool Token::is_number() const {
  if (bracket || text.empty()) return false;
  return text::to_number(text) || (!unit && text::is_digit(text.back()) &&
                                   std::none_of(text.begin(), text.end(), is_letter));
}

bool Token::is_weak() const {
  return is(
      "m s in us ms mic mum mus sec second foot yard inch meter metre mil fs dm ft fraction "
      "percentage degree");
}

Tokens::Tokens(std::string_view text) {
  constexpr std::size_t most_words = 5;  // of one unit
  const std::vector<Token> words = split_tokens(plain_spelling(text));
  for (std::size_t next = 0; next < words.size();) {
    const std::size_t first = next++;
    Token& token = list.emplace_back(words[first]);
    std::string joined;
    for (std::size_t i = first; i < std::min(first + most_words, words.size()) && !words[i].bracket;
         ++i) {
      joined += (i == first ? "" : words[i].gap) + words[i].text;
      if (const std::optional<Unit> unit = parse_unit(joined)) {
        token = {joined, text::lower_case(joined), words[first].gap, false, unit};
        next = i + 1;
      }
    }
  }
  // "in" is the inch only at the end of a phrase.
  for (std::size_t i = 0; i + 1 < size(); ++i) {
    const bool ends = list[i + 1].follows(",;|\t") || text::ends_with(list[i].gap, "_");
    if (list[i].is("in") && !list[i].bracket && (!ends || list[i + 1].unit)) list[i].unit.reset();
  }
}

const Token& Tokens::operator[](std::size_t i) const {
  static const Token empty;
  return i < list.size() ? list[i] : empty;
}

Topic topic_of(std::string_view word) {
  static const auto topics = [] {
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
        {Topic::auxiliary,
         "thickness thick diameter radius size pitch spacing width slit bandwidth resolution range "
         "step interval uncertainty uncertainties unc error errors err accuracy precision "
         "tolerance depth jitter concentration purity humidity shifter shifting"}};
    std::map<std::string_view, Topic> map;
    for (const auto& [topic, words] : lists) {
      for (const std::string_view each : text::split_words(words)) map.emplace(each, topic);
    }
    return map;
  }();
  const auto found = topics.find(word);
  return found == topics.end() ? Topic::unknown : found->second;
}

}  // namespace aktis

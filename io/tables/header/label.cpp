#include "io/tables/header/label.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace aktis {
namespace {

/// Whether tokens[i] scales the values: "x1000", "10^3", "* 100".
bool is_factor(const Tokens& tokens, std::size_t i) {
  std::string_view s = tokens[i].lower;
  if (tokens[i].unit || s.empty()) return false;
  const bool has_operator = s[0] == 'x' || s[0] == '*' || s[0] == '/';
  if (has_operator) s = text::trimmed(s.substr(1));
  const bool multiplies =
      has_operator || tokens[i].follows("*/") || (i > 1 && tokens[i - 1].is("x"));
  return text::starts_with(s, "10^") ||
         ((text::starts_with(s, "1e") || (multiplies && text::starts_with(s, "10"))) &&
          text::to_number(s));
}

/// Whether the token is the denominator of a unit, or announces one.
bool divides(const Token& token) { return token.follows("/") || token.is("per"); }

/// Whether brackets certainly hold a remark and no unit: "(typ.)", "(Pope 1997)", "(87 K)".
bool is_remark(const Token& bracket) {
  bool all_usual = true, has_figures = false;
  const Tokens words(bracket.text);
  for (const Token& word : words.list) {
    if (word.unit || divides(word)) return false;
    has_figures |= std::count_if(word.text.begin(), word.text.end(), text::is_digit) >= 2;
    all_usual &= word.is(
        "lambda wl measured simulated calculated fit fitted data model typ typical min max mean "
        "avg average total absolute abs corrected smoothed nominal specular diffuse real global "
        "local world a u au arb arbitrary unit units none na n normalized normalised rel relative "
        "water air vacuum in the see paper");
  }
  return !bracket.is("a") && (bracket.is("1") || all_usual || has_figures);
}

bool may_be_remark(const Token& bracket) {
  const Tokens words(bracket.text);
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (divides(words[i]) || is_factor(words, i)) return false;
    if (words[i].unit && !words[i - 1].is_number() && !words[i].is_weak()) return false;
  }
  return words.size() > 1 || (bracket.text.size() > 3 && bracket.text != bracket.lower);
}

/// Finds the units of "(m, measured)" and "(A)", which count in a label but not in a comment.
void find_bracket_unit(Token& bracket) {
  if (bracket.text == "A") bracket.unit = parse_unit("angstrom");
  const std::size_t comma = bracket.text.find_first_of(",;");
  if (bracket.unit || comma == std::string::npos) return;
  const std::optional<Unit> before = parse_unit(bracket.text.substr(0, comma));
  const std::optional<Unit> after = parse_unit(bracket.text.substr(comma + 1));
  if (before.has_value() != after.has_value()) bracket.unit = before ? before : after;
}

/// Whether tokens[i] spells a unit only by chance, as in "second run" or "with a power meter".
bool is_prose(const Tokens& tokens, std::size_t i) {
  const Token &token = tokens[i], &before = tokens[i - 1];
  if (token.bracket || !token.is_weak()) return false;
  if (i == 0) return tokens.size() > 1;
  return !token.gap.empty() && text::trimmed(token.gap).empty() &&
         !text::is_among(token.text, "m s") && !before.is("in of value unit units") &&
         before.topic() == Topic::unknown;
}

/// The index of the token that is most clearly the label's unit, or else the number of tokens.
std::size_t find_known_unit(const Tokens& tokens) {
  std::pair best{0, tokens.size()};  // rank and index
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const bool after_number = tokens[i - 1].is_number() && !token.bracket;
    if (!token.unit || is_prose(tokens, i) || (after_number && !token.follows("_/"))) continue;
    const int rank = token.bracket                              ? 4
                     : after_number                             ? 1
                     : token.is_weak() && i + 1 < tokens.size() ? 2
                                                                : 3;
    best = std::max(best, {rank, i});
  }
  return best.second;
}

/// The index of the first token of what looks like an unknown unit, or else the number of tokens.
std::size_t find_unknown_unit(const Tokens& tokens) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const bool plural = i > 1 && i + 1 == tokens.size() && tokens[i - 1].is("in") &&
                        text::ends_with(token.text, "s") && !token.is("glass gas");
    if (plural || (i > 0 && divides(token)) || is_factor(tokens, i)) return i;
    if (token.bracket && !is_remark(token)) return i;
  }
  return tokens.size();
}

/// Whether a power, a factor or another unit changes or contradicts the unit at tokens[at].
bool is_modified(const Tokens& tokens, std::size_t at) {
  const Token &unit = tokens[at], &next = tokens[at + 1];
  if (next.text[0] == '^' || next.is("-1") || divides(next)) return true;
  const bool inverted = at != 1 && tokens[0].is("1") && tokens[1].follows("/");
  if (inverted && unit.unit->dimension != Dimension::coefficient) return true;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& other = tokens[i];
    if (is_factor(tokens, i)) return true;
    if (!other.unit || other.unit == unit.unit) continue;
    const bool clear = !other.is_weak() || (unit.bracket && other.is("m"));
    if (other.bracket || (clear && !tokens[i - 1].is_number())) return true;
  }
  const std::size_t unknown = find_unknown_unit(tokens);
  return !unit.bracket && unknown < at && !tokens[unknown].bracket;
}

/// Joins the words outside brackets, without the unit at [from, to) and the words that lead to it.
std::string name_without(const Tokens& tokens, std::size_t from, std::size_t to) {
  while (from > 1 && from < tokens.size() && tokens[from - 1].is("in of unit units")) --from;
  std::string name;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].bracket || (i >= from && i < to)) continue;
    name += (name.empty() ? "" : "_") + tokens[i].lower;
  }
  return name;
}

/// Splits a line at the spaces that are not within brackets.
std::vector<std::string> words_and_brackets(std::string_view line) {
  std::vector<std::string> words;
  std::ptrdiff_t depth = 0;
  for (const std::string_view word : text::split_words(line)) {
    if (depth <= 0) words.emplace_back();
    words.back().append(depth > 0 ? " " : "").append(word);
    depth = std::max<std::ptrdiff_t>(depth, 0) + std::count(word.begin(), word.end(), '(') -
            std::count(word.begin(), word.end(), ')');
  }
  return words;
}

/// Whether two words name one column, as "absorption length" does.
bool is_compound(const Label& modifier, const Label& head) {
  if (modifier.has_unit_text()) return false;
  if (head.has_word("position pos coordinate")) return modifier.is("x y z");
  return head.has_word("length coefficient coeff coef index efficiency time energy") &&
         modifier.is(
             "absorption attenuation scattering rayleigh extinction abs att wave photon "
             "transit refractive quantum detection kinetic");
}

/// What joins a label that has no unit yet. Each value includes those before it.
enum class Joining { brackets, units, all_words };

std::vector<std::string> joined_words(const std::vector<std::string>& words, Joining joining) {
  std::vector<std::string> labels;
  Label previous;
  bool led = false;   // the previous word leads to a unit, as "in" does
  bool open = false;  // the last label has a name and no unit yet
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const Label label = parse_label(word);
    const bool leads =
        text::is_among(word, "in / per") && i + 1 < words.size() && parse_unit(words[i + 1]);
    const bool joins =
        open && (word[0] == '(' || leads || led || is_compound(previous, label) ||
                 joining >= (label.name.empty() ? Joining::units : Joining::all_words));
    (joins ? labels.back().append(" ") : labels.emplace_back()) += word;
    open = leads || (!label.has_unit_text() && (joins || !label.name.empty()));
    led = leads;
    previous = label;
  }
  return labels;
}

}  // namespace

bool Label::has_word(std::string_view words) const {
  const std::vector<std::string_view> own = text::split_words(name, '_');
  return std::any_of(own.begin(), own.end(),
                     [&](auto word) { return text::is_among(word, words); });
}

Topic Label::topic() const {
  if (text::starts_with(name, "wave_len")) return Topic::wavelength;
  Topic last = Topic::unknown;
  for (const std::string_view word : text::split_words(name, '_')) {
    if (topic_of(word) != Topic::unknown) last = topic_of(word);
  }
  return last;
}

Label parse_label(std::string_view text) {
  Tokens tokens(text);
  for (Token& token : tokens.list) {
    if (token.bracket) find_bracket_unit(token);
  }
  const bool known = find_known_unit(tokens) < tokens.size();
  const std::size_t at = known ? find_known_unit(tokens) : find_unknown_unit(tokens);
  const Token &token = tokens[at], &before = tokens[at - 1];
  Label label{std::string(text), name_without(tokens, at, known ? at + 1 : tokens.size()),
              token.text};
  if (!known) {
    label.remark = at > 0 && at + 1 == tokens.size() && token.bracket && may_be_remark(token);
  } else if (is_modified(tokens, at)) {
    label.unit_text = text;
  } else if (token.follows("/") && at == 0) {
    label.unit = parse_unit(label.unit_text.insert(0, "1/"));
  } else {
    label.unit = token.unit;
    label.slashed = token.follows("/");
    const bool unmarked = !token.bracket && !label.slashed && at > 0;
    label.doubtful = unmarked && before.is_number();
    label.weak = label.doubtful || (unmarked && token.is_weak() && !before.is("in"));
  }
  return label;
}

Label parse_unit_label(std::string_view text) {
  const Label bare = parse_label(text);
  Label label = bare.name.empty() ? bare : parse_label(fmt::format("({})", text));
  label.text = text;
  return label;
}

std::vector<std::vector<std::string>> split_at_spaces(std::string_view line) {
  const std::vector<std::string> words = words_and_brackets(plain_spelling(line));
  return {joined_words(words, Joining::all_words), joined_words(words, Joining::units),
          joined_words(words, Joining::brackets)};
}

}  // namespace aktis

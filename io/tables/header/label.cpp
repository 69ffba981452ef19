#include "io/tables/header/label.hpp"

#include <algorithm>

#include "io/text/strings.hpp"

namespace aktis {
namespace {

using Tokens = std::vector<Token>;

/// Whether tokens[i] scales the values: "x1000", "10^3", "* 100".
bool is_factor(const Tokens& tokens, std::size_t i) {
  std::string_view s = tokens[i].lower;
  if (tokens[i].unit || s.empty()) return false;
  const bool signed_off = s[0] == 'x' || s[0] == '*' || s[0] == '/';
  if (signed_off) s = text::trimmed(s.substr(1));
  if (text::starts_with(s, "10^") || (text::starts_with(s, "1e") && text::to_number(s)))
    return true;
  const bool multiplies =
      signed_off || tokens[i].follows("*/") || (i > 1 && tokens[i - 1].lower == "x");
  return multiplies && text::starts_with(s, "10") && text::to_number(s);
}

/// Whether brackets hold something other than a unit: "(typ.)", "(Pope 1997)", "(87 K)".
bool is_remark(const Token& bracket) {
  const Tokens words = tokenize(bracket.text);
  const auto is_usual = [](const Token& word) {
    return is_among(
        word.lower,
        "lambda wl measured simulated calculated fit fitted data model typ typical "
        "min max mean avg average total absolute abs corrected smoothed nominal "
        "specular diffuse real global local world a u au arb arbitrary unit units "
        "none na n normalized normalised rel relative water air vacuum in the see paper");
  };
  const auto may_be_unit = [](const Token& word) {
    return word.unit || word.follows("/") || word.lower == "per";
  };
  const auto has_figures = [](const Token& word) {
    return std::count_if(word.text.begin(), word.text.end(), text::is_digit) >= 2;
  };
  if (bracket.lower == "a" || std::any_of(words.begin(), words.end(), may_be_unit)) return false;
  return bracket.text == "1" || std::all_of(words.begin(), words.end(), is_usual) ||
         std::any_of(words.begin(), words.end(), has_figures);
}

bool may_be_remark(const Token& bracket) {
  const Tokens words = tokenize(bracket.text);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool measured = i > 0 && words[i - 1].is_number();
    if (words[i].follows("/") || words[i].lower == "per" || is_factor(words, i)) return false;
    if (words[i].unit && !measured && !words[i].is_weak()) return false;
  }
  return words.size() > 1 || (bracket.text.size() > 3 && bracket.text != bracket.lower);
}

/// "(m, measured)" has the unit "m".
void take_unit_beside_remark(Token& bracket) {
  const std::size_t comma = bracket.text.find_first_of(",;");
  if (bracket.unit || comma == std::string::npos) return;
  const std::optional<Unit> before = parse_unit(bracket.text.substr(0, comma));
  const std::optional<Unit> after = parse_unit(bracket.text.substr(comma + 1));
  if (before.has_value() != after.has_value()) bracket.unit = before ? before : after;
}

/// Whether tokens[i] is a unit only by chance, as in "second run" or "with a power meter".
bool is_prose(const Tokens& tokens, std::size_t i) {
  const Token& token = tokens[i];
  if (token.bracket || !token.is_weak()) return false;
  if (i == 0) return tokens.size() > 1;
  const std::string& before = tokens[i - 1].lower;
  const bool spaced = !token.gap.empty() && text::trimmed(token.gap).empty();
  return spaced && !is_among(token.text, "m s") && !is_among(before, "in of value unit units") &&
         subject_of(before) == Topic::unknown;
}

/// The places of the tokens that may be the label's unit, with the clearest kind only.
std::vector<std::size_t> unit_tokens(const Tokens& tokens) {
  std::vector<std::size_t> best;
  int best_rank = 1;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const bool last = i + 1 == tokens.size();
    if (!token.unit || is_prose(tokens, i)) continue;
    const bool measured = i > 0 && tokens[i - 1].is_number();
    if (measured && !token.bracket && !token.follows("_/")) continue;
    const int rank = token.bracket ? 4 : measured ? 1 : token.is_weak() && !last ? 2 : 3;
    if (rank > best_rank) best.clear();
    if (rank >= best_rank) best.push_back(i);
    best_rank = std::max(rank, best_rank);
  }
  return best;
}

/// Whether anything beside the unit at tokens[at] changes or contradicts it.
bool is_qualified(const Tokens& tokens, std::size_t at) {
  const Token& unit = tokens[at];
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& other = tokens[i];
    if (i == at) continue;
    if (i == at + 1 && (other.text[0] == '^' || other.text == "-1")) return true;
    const bool inverts = i == 1 && tokens[0].text == "1" && other.follows("/");
    if (inverts && unit.unit->dimension != Dimension::coefficient) return true;
    if (is_factor(tokens, i) || (i == at + 1 && (other.follows("/") || other.lower == "per")))
      return true;
    const bool measured = i > 0 && tokens[i - 1].is_number() && !other.bracket;
    if (!other.unit || measured || other.unit == unit.unit) continue;
    if (other.bracket || !other.is_weak() || (unit.bracket && other.lower == "m")) return true;
  }
  return false;
}

/// The first token of what looks like a unit that is not known, or else the number of tokens.
std::size_t unknown_unit(const Tokens& tokens) {
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const bool plural = i > 1 && i + 1 == tokens.size() && tokens[i - 1].lower == "in" &&
                        text::ends_with(token.text, "s") && !is_among(token.lower, "glass gas");
    const bool leads = plural || (i > 0 && (token.follows("/") || token.lower == "per"));
    if (leads || is_factor(tokens, i) || (token.bracket && !is_remark(token))) return i;
  }
  return tokens.size();
}

std::string name_of(const Tokens& tokens, std::size_t skip_from, std::size_t skip_to) {
  while (skip_from > 1 && skip_from < tokens.size() &&
         is_among(tokens[skip_from - 1].lower, "in of unit units")) {
    --skip_from;
  }
  std::string name;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].bracket || (i >= skip_from && i < skip_to)) continue;
    name += (name.empty() ? "" : "_") + tokens[i].lower;
  }
  return name;
}

/// Words with spaces between them, and none within brackets.
std::vector<std::string> spaced_words(std::string_view line) {
  std::vector<std::string> words;
  std::ptrdiff_t depth = 0;
  for (std::string_view word; !(word = text::take_word(line)).empty();) {
    if (depth <= 0) words.emplace_back();
    words.back().append(depth > 0 ? " " : "").append(word);
    depth = std::max<std::ptrdiff_t>(depth, 0) + std::count(word.begin(), word.end(), '(') -
            std::count(word.begin(), word.end(), ')');
  }
  return words;
}

/// Whether two words name one column, as "absorption length" does.
bool is_compound(const std::string& first, const std::string& second) {
  const Label head = parse_label(second), modifier = parse_label(first);
  if (!modifier.unit_text.empty()) return false;
  if (head.has_word("position pos coordinate")) return is_among(modifier.name, "x y z");
  return head.has_word("length coefficient coeff coef index efficiency time energy") &&
         is_among(modifier.name,
                  "absorption attenuation scattering rayleigh extinction abs att wave photon "
                  "transit refractive quantum detection kinetic");
}

/// Each joins what those before it do.
enum class Joining { brackets, units, all_before_units };

std::vector<std::string> joined_words(const std::vector<std::string>& words, Joining joining) {
  std::vector<std::string> labels;
  bool led = false;   // the word before leads to a unit, as "in" does
  bool open = false;  // the last label has a name and no unit yet
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::string& word = words[i];
    const Label label = parse_label(word);
    const bool leads_unit =
        is_among(word, "in / per") && i + 1 < words.size() && parse_unit(words[i + 1]).has_value();
    const bool is_unit = label.name.empty() || leads_unit;
    const bool joins =
        open && (word[0] == '(' || leads_unit || led || is_compound(words[i - 1], word) ||
                 (joining == Joining::units && is_unit) || joining == Joining::all_before_units);
    if (joins) {
      labels.back() += " " + word;
    } else {
      labels.push_back(word);
    }
    led = leads_unit;
    open = leads_unit || (label.unit_text.empty() && (joins || !label.name.empty()));
  }
  return labels;
}

}  // namespace

bool Label::has_word(std::string_view words) const {
  const std::string spaced = text::replaced(name, "_", " ");
  for (std::string_view rest = spaced; !rest.empty();) {
    if (is_among(text::take_word(rest), words)) return true;
  }
  return false;
}

Topic Label::subject() const {
  if (text::starts_with(name, "wave_len")) return Topic::wavelength;
  const std::string spaced = text::replaced(name, "_", " ");
  Topic last = Topic::unknown;
  for (std::string_view rest = spaced; !rest.empty();) {
    const Topic subject = subject_of(text::take_word(rest));
    if (subject != Topic::unknown) last = subject;
  }
  return last;
}

Label parse_label(std::string_view text) {
  Tokens tokens = tokenize(text);
  for (Token& token : tokens) {
    if (token.bracket) take_unit_beside_remark(token);
    if (token.bracket && token.text == "A") token.unit = parse_unit("angstrom");
  }
  Label label{std::string(text)};
  const std::vector<std::size_t> places = unit_tokens(tokens);
  if (places.empty()) {
    const std::size_t at = unknown_unit(tokens);
    label.name = name_of(tokens, at, tokens.size());
    if (at == tokens.size()) return label;
    label.unit_text = tokens[at].text;
    label.remark =
        at > 0 && at + 1 == tokens.size() && tokens[at].bracket && may_be_remark(tokens[at]);
    return label;
  }
  const std::size_t at = places.back();
  const Token& token = tokens[at];
  label.name = name_of(tokens, at, at + 1);
  if (is_qualified(tokens, at) ||
      (!token.bracket && unknown_unit(tokens) < at && !tokens[unknown_unit(tokens)].bracket)) {
    label.unit_text = text;
    return label;
  }
  label.unit_text = token.text;
  label.unit = token.unit;
  label.slashed = token.follows("/");
  label.doubtful = !token.bracket && !label.slashed && at > 0 && tokens[at - 1].is_number();
  label.weak = label.doubtful || (!token.bracket && !label.slashed && at > 0 && token.is_weak() &&
                                  tokens[at - 1].lower != "in");
  if (label.slashed && at == 0) {
    label.unit = parse_unit(label.unit_text = "1/" + token.text);
    label.slashed = false;
  }
  return label;
}

Label parse_unit_label(std::string_view text) {
  const Label bare = parse_label(text);
  Label label = bare.name.empty() ? bare : parse_label("(" + std::string(text) + ")");
  label.text = text;
  return label;
}

std::vector<std::vector<std::string>> spaced_labels(std::string_view line) {
  const std::vector<std::string> words = spaced_words(plain_spelling(line));
  return {joined_words(words, Joining::all_before_units), joined_words(words, Joining::units),
          joined_words(words, Joining::brackets)};
}

}  // namespace aktis

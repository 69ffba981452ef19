#include "io/tables/header/comment_units.hpp"

#include <algorithm>

#include "io/tables/header/tokens.hpp"
#include "io/text/strings.hpp"

namespace aktis {
namespace {

using Tokens = std::vector<Token>;

/// Without addresses and the names of files, whose parts may look like units.
std::string without_names(std::string_view line) {
  std::string kept;
  for (std::string_view word; !(word = text::take_word(line)).empty();) {
    const std::string ending = text::lower_case(word.substr(word.rfind('.') + 1));
    const bool is_file = word.find('.') != word.npos &&
                         is_among(ending, "csv txt dat tsv py c cc root xlsx gdml json h5 pdf");
    if (is_file || word.find("://") != word.npos || word.find('@') != word.npos) continue;
    kept.append(word).append(" ");
  }
  return kept;
}

bool is_filler(const Token& token) {
  return token.bracket || token.is_number() ||
         is_among(token.lower,
                  "in of is are the all and given expressed measured stated unit units value "
                  "values data numbers everything column columns note");
}

bool is_unit_word(const Token& token) { return is_among(token.lower, "unit units"); }

/// Whether the unit at tokens[i] is named as one, and is not a chance word or part of a value.
bool is_stated(const Tokens& tokens, std::size_t i) {
  const Token& token = tokens[i];
  // A setting, such as "cell length (cm): 10".
  if (i + 1 < tokens.size() && tokens[i + 1].is_number() &&
      (tokens[i + 1].follows(":=") || i + 2 == tokens.size()))
    return false;
  if (token.bracket) {
    const bool plural = token.lower == "s" && token.gap.empty() && i > 0 &&
                        subject_of(tokens[i - 1].lower) == Topic::unknown;
    return !plural;
  }
  if (i == 0) return !token.is_weak() || tokens.size() == 1;
  const Token& before = tokens[i - 1];
  const bool of_units = before.lower == "of" && i > 1 && is_unit_word(tokens[i - 2]);
  if (before.is_number() && !token.follows(":=,;") &&
      token.unit->dimension != Dimension::coefficient)
    return false;
  if (is_among(before.lower, "a few several some from of one two three ten") && !of_units)
    return false;
  if (!token.is_weak()) return true;
  const bool last = i + 1 == tokens.size();
  const bool initial = token.text != token.lower && token.text.size() <= 2;  // "M. Smith", "US"
  if (initial) return last && (before.lower == "in" || is_unit_word(before));
  const bool listed = before.unit || (before.lower == "and" && i > 1 && tokens[i - 2].unit);
  return of_units || listed || is_among(before.lower, "in to is are unit units") ||
         token.follows("_/:=*") || subject_of(before.lower) != Topic::unknown;
}

/// Whether tokens[i] is what "unit:" or "in units of" announces.
bool is_announced(const Tokens& tokens, std::size_t i) {
  if (i == 0) return false;
  const bool announced = (is_unit_word(tokens[i - 1]) && tokens[i].follows(":=")) ||
                         (i > 1 && tokens[i - 1].lower == "of" && is_unit_word(tokens[i - 2]));
  return announced && !is_among(tokens[i].lower, "arbitrary arb a au none relative");
}

/// Looks back from tokens[at], as far as the previous unit, for what it is the unit of.
void find_subject(const Tokens& tokens, std::size_t from, std::size_t at, Mention& mention) {
  for (std::size_t i = at; i-- > from;) {
    if (is_filler(tokens[i])) continue;
    if (subject_of(tokens[i].lower) != Topic::unknown) {
      mention.adjacent = mention.word.empty();
      mention.word = tokens[i].lower;
      const bool qualified = mention.word == "length" && i > from && !is_filler(tokens[i - 1]) &&
                             subject_of(tokens[i - 1].lower) != Topic::length;
      // "wave length" is one word, and "cell length" need not be that of a column.
      if (qualified) mention.word = tokens[i - 1].lower + "length";
      return;
    }
    if (mention.word.empty()) mention.word = tokens[i].lower;
  }
}

}  // namespace

std::vector<Mention> find_mentions(std::string_view line) {
  // A remark in brackets may hold a whole statement.
  Tokens tokens;
  for (Token& token : tokenize(without_names(line))) {
    const bool opens = token.bracket && !token.unit;
    for (Token& part : opens ? tokenize(token.text) : Tokens{token})
      tokens.push_back(std::move(part));
  }
  const bool has_unit = std::any_of(tokens.begin(), tokens.end(),
                                    [](const Token& token) { return token.unit.has_value(); });
  std::vector<Mention> mentions;
  for (std::size_t i = 0, from = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const bool unknown = !token.unit && is_announced(tokens, i) &&
                         (!has_unit || token.is_number() || i + 1 == tokens.size());
    if (!unknown && !(token.unit && is_stated(tokens, i))) continue;
    Mention mention{token.text, token.unit};
    find_subject(tokens, from, i, mention);
    // "coefficient /m" and "length /m" are written alike.
    if (token.follows("/") && i > 0 && subject_of(tokens[i - 1].lower) == Topic::length &&
        !text::starts_with(tokens[i - 1].lower, "l")) {
      mention = {"/" + token.text, std::nullopt, mention.word};
    }
    mentions.push_back(std::move(mention));
    from = i + 1;
  }
  return mentions;
}

}  // namespace aktis

// Finds the units that a title or a comment states, and what each refers to.
#include <algorithm>
#include <utility>

#include "io/tables/header/label.hpp"

namespace aktis {
namespace {

/// Drops addresses and file names, whose parts may look like units, and opens brackets that hold
/// more than a unit, since those may hold a whole statement.
Tokens comment_tokens(std::string_view line) {
  std::string kept;
  for (const std::string_view word : text::split_words(line)) {
    const std::size_t dot = word.rfind('.');
    const bool is_file =
        dot != word.npos && text::is_among(text::lower_case(word.substr(dot + 1)),
                                           "csv txt dat tsv py c cc root xlsx gdml json h5 pdf");
    if (!is_file && !text::contains(word, "://") && !text::contains(word, "@"))
      kept.append(word).append(" ");
  }
  Tokens tokens(kept);
  for (const Token& token : std::exchange(tokens.list, {})) {
    const auto parts = token.bracket && !token.unit ? Tokens(token.text).list : std::vector{token};
    tokens.list.insert(tokens.list.end(), parts.begin(), parts.end());
  }
  return tokens;
}

bool is_filler(const Token& token) {
  return token.bracket || token.is_number() ||
         token.is(
             "in of is are the all and given expressed measured stated unit units value "
             "values data numbers everything column columns note");
}

bool follows_units_of(const Tokens& tokens, std::size_t i) {
  return tokens[i - 2].is("unit units") && tokens[i - 1].is("of");
}

/// Whether the unit at tokens[i] is stated as one, and is not a chance word or part of a value.
bool is_stated(const Tokens& tokens, std::size_t i) {
  const Token &token = tokens[i], &before = tokens[i - 1], &next = tokens[i + 1];
  // A setting, such as "cell length (cm): 10".
  if (next.is_number() && (next.follows(":=") || i + 2 == tokens.size())) return false;
  if (i == 0) return token.bracket || !token.is_weak() || tokens.size() == 1;
  // Not the plural of "author(s)".
  if (token.bracket)
    return !token.is("s") || !token.gap.empty() || before.topic() != Topic::unknown;
  if (before.is_number() && !token.follows(":=,;") &&
      token.unit->dimension != Dimension::coefficient)
    return false;
  if (before.is("a few several some from of one two three ten") && !follows_units_of(tokens, i))
    return false;
  if (!token.is_weak()) return true;
  const bool initials = token.text != token.lower && token.text.size() <= 2;  // "M. Smith", "US"
  if (initials) return i + 1 == tokens.size() && before.is("in unit units");
  return before.unit || (before.is("and") && tokens[i - 2].unit) || token.follows("_/:=*") ||
         before.is("of in to is are unit units") || before.topic() != Topic::unknown;
}

/// Whether tokens[i] is what "unit:" or "in units of" announces.
bool is_announced(const Tokens& tokens, std::size_t i) {
  return ((tokens[i - 1].is("unit units") && tokens[i].follows(":=")) ||
          follows_units_of(tokens, i)) &&
         !tokens[i].is("arbitrary arb a au none relative");
}

/// The unit at tokens[at], with the word that it refers to, which is sought back to tokens[from].
CommentUnit with_referent(const Tokens& tokens, std::size_t from, std::size_t at) {
  CommentUnit found{tokens[at].text, tokens[at].unit};
  for (std::size_t i = at; i-- > from;) {
    const Token &token = tokens[i], &before = tokens[i - 1];
    if (is_filler(token)) continue;
    if (token.topic() != Topic::unknown) {
      // "wave length" is one word, and "cell length" need not refer to a column.
      const bool compound =
          token.is("length") && i > from && !is_filler(before) && before.topic() != Topic::length;
      found.adjacent = found.word.empty();
      found.word = (compound ? before.lower : "") + token.lower;
      break;
    }
    if (found.word.empty()) found.word = token.lower;
  }
  // "coefficient /m" is per metre but "length /m" is in metres, so the first is not understood.
  if (tokens[at].follows("/") && tokens[at - 1].topic() == Topic::length &&
      tokens[at - 1].lower[0] != 'l') {
    return {"/" + found.text, std::nullopt, found.word};
  }
  return found;
}

}  // namespace

std::vector<CommentUnit> find_comment_units(std::string_view line) {
  const Tokens tokens = comment_tokens(line);
  const bool has_unit = std::any_of(tokens.list.begin(), tokens.list.end(),
                                    [](const Token& token) { return token.unit.has_value(); });
  std::vector<CommentUnit> found;
  for (std::size_t i = 0, from = 0; i < tokens.size(); ++i) {
    const bool may_be_unknown_unit = !has_unit || tokens[i].is_number() || i + 1 == tokens.size();
    if (tokens[i].unit ? is_stated(tokens, i) : may_be_unknown_unit && is_announced(tokens, i)) {
      found.push_back(with_referent(tokens, std::exchange(from, i + 1), i));
    }
  }
  return found;
}

}  // namespace aktis

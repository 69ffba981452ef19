// Splits a column's label or a comment into words and bracketed groups, and recognises units.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/unit.hpp"
#include "io/text/strings.hpp"

namespace aktis {

/// The quantity that a word refers to. `auxiliary` covers quantities that a header may mention but
/// that no reader wants, such as a sample's thickness or an uncertainty.
enum class Topic { unknown, wavelength, energy, length, position, time, probability, auxiliary };

/// `word` is in lower case.
Topic topic_of(std::string_view word);

struct Token {
  std::string text, lower;  ///< in plain_spelling, and without brackets
  std::string gap;          ///< the spaces and punctuation between it and the previous token
  bool bracket = false;
  std::optional<Unit> unit{};

  /// Whether it is one of the space-separated `words`, in any letter case.
  bool is(std::string_view words) const { return text::is_among(lower, words); }
  bool follows(std::string_view signs) const { return gap.find_first_of(signs) != gap.npos; }
  Topic topic() const { return topic_of(lower); }
  /// True also for a range, such as "2-4".
  bool is_number() const;
  /// Whether it spells a unit, but also an everyday word or a single letter.
  bool is_weak() const;
};

struct Tokens {
  /// A unit of several words, such as "dB per km", becomes one token.
  explicit Tokens(std::string_view text);

  std::size_t size() const { return list.size(); }
  /// An empty token lies before the first and after the last, so rules need no range checks.
  const Token& operator[](std::size_t i) const;

  std::vector<Token> list;
};

}  // namespace aktis

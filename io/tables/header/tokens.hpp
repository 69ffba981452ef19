// A label or a sentence, split into words and brackets, with the units among them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/unit.hpp"

namespace aktis {

struct Token {
  std::string text, lower;  ///< in plain spelling, and without brackets
  std::string gap;          ///< the signs between it and the token before
  bool bracket = false;
  std::optional<Unit> unit{};

  bool follows(std::string_view signs) const {
    return gap.find_first_of(signs) != std::string::npos;
  }
  /// Also for a range, such as "2-4".
  bool is_number() const;
  /// Whether it is an everyday word or a lone letter, as well as a unit.
  bool is_weak() const;
};

/// A unit of several words, such as "dB per km", is one token.
std::vector<Token> tokenize(std::string_view text);

/// Whether `word` is one of `words`, which spaces separate.
bool is_among(std::string_view word, std::string_view words);

/// What a word of a header speaks of. `aside` is for such as a sample's thickness.
enum class Topic { unknown, wavelength, energy, length, position, time, probability, aside };

/// `word` is in lower case.
Topic subject_of(std::string_view word);

}  // namespace aktis

// Finds the units that a title or a comment states, and what each refers to.
#pragma once

#include "io/tables/header/tokens.hpp"

namespace aktis {

struct CommentUnit {
  std::string text;
  std::optional<Unit> unit;  ///< nothing if the text after "unit:" is not understood
  /// What the unit refers to: the nearest earlier word that has a topic, or else the nearest that
  /// is no filler. Empty in a statement about the whole table, such as "all values in cm".
  std::string word{};
  bool adjacent = true;  ///< only fillers stand between `word` and the unit
  std::string where{};   ///< the comment's place, which a Header sets
  bool late = false;     ///< the comment stands among or after the data
};

/// Skips the unit of a measured value, as in "a 10 cm cell".
std::vector<CommentUnit> find_comment_units(std::string_view line);

}  // namespace aktis

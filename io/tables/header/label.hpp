// Parses the text above a table's data: a column's label into a name and a unit, and a comment into
// the units that it states.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/header/tokens.hpp"

namespace aktis {

/// A column's label, such as "Energy (eV)", "x_cm", "length in metres" or "%R".
struct Label {
  std::string text;            ///< as it was given
  std::string name{};          ///< in lower case, without the unit, with "_" between its words
  std::string unit_text{};     ///< the text in the position of a unit; empty if there is none
  std::optional<Unit> unit{};  ///< what `unit_text` means, if it is understood
  /// The unit could be part of the name, like the "s" of "R_s", so it counts only if it fits.
  bool weak = false;
  /// The unit could belong to a number in the name, as in "L_10_cm".
  bool doubtful = false;
  /// `unit_text` is not understood and could be a remark, as in "QE (Hamamatsu)" or "R (8 deg)".
  bool remark = false;
  bool slashed = false;  ///< the unit follows a slash
  std::string where{};   ///< its place in the file, which a Header sets

  bool has_unit_text() const { return !unit_text.empty(); }
  bool is_bare_unit() const { return name.empty() && has_unit_text(); }
  /// Whether the name is one of the space-separated `names`.
  bool is(std::string_view names) const { return text::is_among(name, names); }
  /// Whether the name contains one of the space-separated `words`.
  bool has_word(std::string_view words) const;
  /// The topic of the last word in the name that has one.
  Topic topic() const;
};

using Labels = std::vector<Label>;

Label parse_label(std::string_view text);
/// For a text that is known to be a unit, such as an attribute or a cell in a row of units.
Label parse_unit_label(std::string_view text);

/// The ways to split a line into labels at its spaces, from the fewest labels to the most.
std::vector<std::vector<std::string>> split_at_spaces(std::string_view line);

/// A unit that a title or a comment states.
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

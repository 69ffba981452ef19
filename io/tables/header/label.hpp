// A column's label, taken apart into a name and a unit.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/header/tokens.hpp"

namespace aktis {

/// Such as "Energy (eV)", "x_cm", "length in metres" or "%R".
struct Label {
  std::string text;            ///< as it was given
  std::string name{};          ///< in lower case, without the unit, with "_" between its words
  std::string unit_text{};     ///< what stands where a unit would; empty if nothing does
  std::optional<Unit> unit{};  ///< if that is understood
  /// The unit may as well be part of the name, like the "s" of "R_s", so it counts only if it fits.
  bool weak = false;
  /// The unit may be that of something else, as in "L_10_cm".
  bool doubtful = false;
  /// What is not understood may as well be a remark, as in "QE (Hamamatsu)" or "R (8 deg)".
  bool remark = false;
  bool slashed = false;  ///< the unit follows a slash

  /// Whether its name has one of `words`, which spaces separate.
  bool has_word(std::string_view words) const;
  /// That of the last word of its name that has one.
  Topic subject() const;
};

Label parse_label(std::string_view text);
/// For a text that is known to be a unit, such as an attribute or a cell in a row of units.
Label parse_unit_label(std::string_view text);

/// The ways to read a line as labels with spaces between them, from few labels to many.
std::vector<std::vector<std::string>> spaced_labels(std::string_view line);

}  // namespace aktis

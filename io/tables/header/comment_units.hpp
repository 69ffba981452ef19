// Units that a title or a comment names.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/unit.hpp"

namespace aktis {

struct Mention {
  std::string text;
  std::optional<Unit> unit;  ///< nothing for what follows "unit:" and is not understood
  /// The nearest word before it that has a subject, or else the nearest that means anything. Empty
  /// in a statement about the whole table, such as "all values in cm".
  std::string word{};
  bool adjacent = true;  ///< no word that means anything stands between the two
};

/// The unit of a measured value, as in "a 10 cm cell", is no mention.
std::vector<Mention> find_mentions(std::string_view line);

}  // namespace aktis

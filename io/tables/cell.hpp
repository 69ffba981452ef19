// One cell of a table.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "io/tables/curves/curve_file.hpp"

namespace aktis {

struct Cell {
  enum class Kind : std::uint8_t {
    missing,  ///< empty, NA, NaN and the like
    number,
    malformed,  ///< begins like a number, or is infinite
    word,
  };

  std::string_view text;
  double value = 0;
  Kind kind = Kind::missing;
  bool percent = false;  ///< the number has a percent sign

  bool is_number() const { return kind == Kind::number; }
  bool is_missing() const { return kind == Kind::missing; }
};

/// Takes a comma for a decimal mark unless it can only group thousands.
Cell read_cell(std::string_view content);

/// The number if `decimal` is its mark; the other mark, spaces or apostrophes may group thousands.
std::optional<double> cell_number(std::string_view content, Decimal decimal);

}  // namespace aktis

// One cell of a table.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace aktis {

/// A table's decimal mark.
enum class Decimal { point, comma };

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

/// Reads a number with this decimal mark. The other mark, " " or "'" may group its thousands.
std::optional<double> cell_number(std::string_view content, Decimal decimal);

/// A whole number in decimal digits, or in hexadecimal after "0x", exact to 64 bits.
std::optional<std::uint64_t> whole_number(std::string_view content);

}  // namespace aktis

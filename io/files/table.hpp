// Text tables, split into cells. What a row means is for the caller to say.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/files/cell.hpp"

namespace aktis {

struct Row {
  std::size_t line = 0;
  std::string_view text;
  bool comment = false;             ///< its cells follow the comment mark
  std::size_t first = 0, size = 0;  ///< its cells in the table
};

/// Refers to the text that it was made from.
class Table {
 public:
  /// Finds the separator, and the decimal mark unless it is given. `decimal_advice` ends the
  /// message where that is ambiguous. Throws InputError.
  Table(std::string_view content, const std::string& name, std::optional<Decimal> decimal,
        const std::string& decimal_advice);

  /// Without those that are blank or have only empty cells.
  const std::vector<Row>& rows() const { return rows_; }
  /// An empty cell beyond the end of the row.
  const Cell& cell(const Row& row, std::size_t column) const;
  std::size_t numbers(const Row& row) const;
  /// A header's cells, with a unit in brackets joined to the name before it.
  std::vector<std::string> labels(const Row& row) const;
  /// Whether a comma or space within a number would have split it into two cells.
  bool splits_numbers() const { return separator_ == ',' || separator_ == ' '; }

 private:
  void settle_commas(const std::string& name, std::optional<Decimal> decimal,
                     const std::string& advice);

  char separator_;  ///< ' ' stands for any run of white space
  std::vector<Row> rows_;
  std::vector<Cell> cells_;
};

/// A column's label in lower case, such as "Energy (eV)", "x_cm" or "%R", taken apart.
struct Label {
  std::string name;
  std::string
      unit;  ///< empty if it has no known one; "um", "ev", "1/m", "percent", "angstrom", ...
};

Label split_label(std::string_view label);

}  // namespace aktis

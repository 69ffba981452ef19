// Reads a text table row by row, and splits the rows into cells. The caller interprets them.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.hpp"
#include "io/tables/cell.hpp"
#include "io/text/read_file.hpp"

namespace aktis {

/// One line of a table. Its views refer to its own text, so it cannot be copied or moved.
struct Row {
  Row() = default;
  Row(Row&&) = delete;

  /// Beyond the end of the row, the cell is empty.
  const Cell& cell(std::size_t column) const;
  std::size_t numbers() const;
  /// The number of cells, without empty ones at the end.
  std::size_t width() const;
  /// The row's text, for a message.
  std::string quoted() const;
  /// The row's place, for a message.
  std::string where() const { return text::at_line(*file, line); }
  [[noreturn]] void fail(const std::string& cause) const { throw InputError(where(), cause); }

  const std::string* file = nullptr;
  std::size_t line = 0;
  std::string text;
  bool comment = false;      ///< then it has no cells
  std::string_view content;  ///< the text after any comment mark
  std::string_view remark;   ///< a comment after the cells
  std::vector<Cell> cells;
};

class Table {
 public:
  /// Finds the separator, and the decimal mark unless it is given. If that is ambiguous, it throws
  /// an InputError that ends in `decimal_advice`.
  explicit Table(
      std::unique_ptr<ByteStream> bytes, std::optional<Decimal> decimal = {},
      const char* decimal_advice = "write the numbers with decimal points and without grouping");

  const std::string& name() const { return lines_.name(); }
  /// ' ' stands for any run of white space.
  char separator() const { return separator_; }
  /// Whether a comma or space within a number would have split it into two cells.
  bool splits_numbers() const { return separator_ == ',' || separator_ == ' '; }

  /// Passes over rows that are blank or have only empty cells. False after the last.
  bool next(Row& row);
  /// As next(), but faster, since it leaves the cells to split().
  bool skim(Row& row);
  void split(Row& row) const;
  /// The text of one cell of a row that skim() has read.
  std::string_view cell_text(const Row& row, std::size_t column) const;
  void rewind() { lines_.rewind(); }

 private:
  /// The mark to enforce; nothing if read_cell's own choice is right for every number.
  std::optional<Decimal> find_decimal(const std::string& advice);

  LineReader lines_;
  std::optional<Decimal> decimal_;
  char separator_ = ',';
};

/// Opens a table's file, within the limit on its size.
std::unique_ptr<ByteStream> open_table(const std::filesystem::path& file);

/// Splits a line at `separator`, whatever the table's own is.
std::vector<std::string> split_cells(std::string_view line, char separator);

}  // namespace aktis

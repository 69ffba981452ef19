// Text tables, read row by row and split into cells. What a row means is for the caller to say.
#pragma once

#include <cstddef>
#include <new>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/tables/cell.hpp"
#include "io/text/line_reader.hpp"

namespace aktis {

/// Its views refer to its own text, so it cannot be copied.
struct Row {
  Row() = default;
  Row(const Row&) = delete;
  Row& operator=(const Row&) = delete;

  /// An empty cell beyond the end of the row.
  const Cell& cell(std::size_t column) const;
  std::size_t numbers() const;
  /// The number of cells, without empty ones at the end.
  std::size_t width() const;

  std::size_t line = 0;
  std::string text;
  bool comment = false;      ///< then it has no cells
  std::string_view content;  ///< the text after any comment mark
  std::string_view remark;   ///< a comment after the cells
  std::vector<Cell> cells;
};

class Table {
 public:
  /// Finds the separator, and the decimal mark unless it is given. `decimal_advice` ends the
  /// message where that is ambiguous. `lines` must outlive the table. Throws InputError.
  Table(LineReader& lines, std::optional<Decimal> decimal, const std::string& decimal_advice);

  const std::string& name() const { return lines_->name(); }
  /// ' ' stands for any run of white space.
  char separator() const { return separator_; }
  /// Whether a comma or space within a number would have split it into two cells.
  bool splits_numbers() const { return separator_ == ',' || separator_ == ' '; }

  /// Passes over rows that are blank or have only empty cells. False after the last.
  bool next(Row& row);
  /// As next(), but faster, since it leaves the cells to split().
  bool skim(Row& row);
  void split(Row& row) const;
  /// One cell of a row that need not be split.
  std::string_view cell_text(const Row& row, std::size_t column) const;
  void rewind() { lines_->rewind(); }

 private:
  /// Nothing, if read_cell takes the numbers rightly.
  std::optional<Decimal> find_decimal(const std::string& advice);

  LineReader* lines_;
  std::optional<Decimal> decimal_;
  char separator_ = ',';
};

/// The texts of a line's cells, had it this separator.
std::vector<std::string> split_cells(std::string_view line, char separator);

/// Returns read(). If memory runs out, the InputError names the table.
template <class Read>
auto within_memory(const std::string& name, const Read& read) {
  try {
    return read();
  } catch (const std::bad_alloc&) {
    throw InputError(name, "out of memory while reading its rows; use a file with fewer");
  }
}

}  // namespace aktis

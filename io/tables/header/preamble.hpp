// The lines above a table's data, and which of them name its columns.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/tables/header/header.hpp"
#include "io/tables/table.hpp"

namespace aktis {

/// Whether these labels are the header of the kind of table that is being read.
using Recognizer = std::function<bool(const std::vector<Label>&)>;

/// Gathers titles, comments and headers, and then makes a Header of them.
class Preamble {
 public:
  Preamble(Table& table, Recognizer recognizer);

  void add(const Row& row);
  /// Adds the table's rows before the first that is mostly numbers, or has any number below a
  /// recognised header. That one is left in `row`. False if there is none.
  bool read_until_data(Row& row, std::size_t least_numbers = 3);
  /// Whether a row among the data is the header or its row of units over again.
  bool repeats(const Row& row, const Header& header) const;

  /// `first` is the first row of data, or null if there is none. A line that is not recognised
  /// is the header only if `any_header` is set, and it is no comment and has a cell for each
  /// column.
  Header header(const Row* first, bool any_header) const;

  struct Line {
    std::size_t number;
    bool comment;
    std::string remark;
  };
  /// By their text, without comment marks.
  const std::map<std::string, Line>& lines() const { return lines_; }
  const Table& table() const { return *table_; }

 private:
  Table* table_;
  Recognizer recognizer_;
  std::map<std::string, Line> lines_;
  bool has_header_ = false;
};

}  // namespace aktis

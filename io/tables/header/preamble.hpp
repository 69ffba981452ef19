// Collects the lines above a text table's data, and finds which of them names the columns.
#pragma once

#include <functional>
#include <map>

#include "io/tables/header/header.hpp"
#include "io/tables/table.hpp"

namespace aktis {

/// Tells whether labels are the header of the kind of table that is being read.
using HeaderTest = std::function<bool(const Labels&)>;

class Preamble {
 public:
  struct Line {
    std::size_t number;
    bool comment;
    std::string remark;
  };

  Preamble(Table& table, HeaderTest is_header) : table_(&table), is_header_(std::move(is_header)) {}

  void add(const Row& row);
  /// Adds the table's rows up to the first row of data, which it leaves in `row`. That row is
  /// mostly numbers, or has any number below a recognised header. False if there are no data.
  bool read_until_data(Row& row);
  /// `first` is the first row of data, or null. With `any_header`, a line that the test does not
  /// recognise may still be the header, if it is no comment and has a cell for each column.
  Header header(const Row* first, bool any_header) const;

  /// Whether a row among the data repeats the header or its row of units.
  bool repeats(const Row& row, const Header& header) const;
  /// Calls `take` with `row`, which is the first row of data, and then with each later one. Gives
  /// `header` the comments among them.
  void read_data(Row& row, Header& header, const std::function<void(const Row&)>& take) const;

  /// By their text, without comment marks.
  const std::map<std::string, Line>& lines() const { return lines_; }

 private:
  Table* table_;
  HeaderTest is_header_;
  std::map<std::string, Line> lines_;
  bool has_header_ = false;
};

}  // namespace aktis

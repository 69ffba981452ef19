// Helpers for the sinks that keep a run's rows in memory.
#pragma once

#include <type_traits>

#include "core/model/columns.hpp"

namespace aktis::app {

/// The rows [first, end) of a table, in host or device memory. An empty column stays empty.
template <class Table>
Table rows_of(Table table, std::size_t first, std::size_t end) {
  const auto narrow = [&](const ColumnInfo&, auto& column) {
    if (column.size > 0) column = {column.data + first, end - first};
  };
  Table::for_each_column(narrow, table);
  return table;
}

/// Copies one row of a table to the members of the same names in `row`. A member whose column is
/// empty keeps its value.
template <class Table, class Row>
void copy_row(const Table& table, std::size_t index, Row& row) {
  const auto copy = [index](const ColumnInfo&, const auto& column, auto& member) {
    if (column.size == 0) return;
    if constexpr (std::is_assignable_v<decltype(member), decltype(column[index])>) {
      member = column[index];
    } else {
      member = {column[index].x, column[index].y, column[index].z};
    }
  };
  Table::for_each_column(copy, table, row);
}

}  // namespace aktis::app

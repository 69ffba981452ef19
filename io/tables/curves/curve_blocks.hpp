// Finds the blocks of a table that holds several curves, one below the other.
#pragma once

#include <array>
#include <optional>

#include "core/base/error.hpp"
#include "io/tables/table.hpp"

namespace aktis {

/// The columns of the axis and of the value.
using CurveColumns = std::array<std::size_t, 2>;

inline bool has_point(const Row& row, const CurveColumns& columns) {
  return row.cell(columns[0]).is_number() && row.cell(columns[1]).is_number();
}

/// A block's extent, in line numbers.
struct CurveBlock {
  std::size_t after = 0;  ///< the last point of the block before
  std::size_t last = 0;   ///< its own last point
  bool ends_table = true;
};

/// Reads the whole table for the block that `number` names, or else for its only one. Warns of
/// rows without a point, and throws InputError for a mistyped number.
CurveBlock find_block(Table& table, const CurveColumns& columns, std::optional<std::size_t> number,
                      Warnings& warnings);

}  // namespace aktis

// The stages of reading a curve from a table: finding its block of rows, finding the units in the
// header, and checking and converting the points.
#pragma once

#include <functional>

#include "io/tables/curves/curve_file.hpp"
#include "io/tables/header/header.hpp"
#include "io/tables/table.hpp"

namespace aktis {

/// The columns of the axis and of the value.
using CurveColumns = std::array<std::size_t, 2>;

inline bool has_point(const Row& row, const CurveColumns& columns) {
  return row.cell(columns[0]).is_number() && row.cell(columns[1]).is_number();
}

/// The line numbers of one of several curves that stand one below the other in a table.
struct CurveBlock {
  std::size_t after = 0;  ///< the last point of the block before
  std::size_t last = 0;   ///< its own last point
  bool ends_table = true;
};

/// Reads the whole table for the block that `number` names, or else for its only one. Warns of
/// rows without a point, and throws InputError for a mistyped number.
CurveBlock find_block(Table& table, const CurveColumns& columns, std::optional<std::size_t> number,
                      Warnings& warnings);

struct CurvePoint {
  double x, y;
  std::size_t place;  ///< a line, or an index in the config
};

struct CurvePoints {
  std::vector<CurvePoint> points;  ///< not empty; finite
  std::string where;
  /// The place at which a point's x or y was given, for messages.
  std::function<std::string(std::size_t place)> where_x, where_y;
  bool axis_from_header = false;
};

/// Whether these labels are the header of a curve in `columns`, or in the reverse order.
bool is_curve_header(const Labels& labels, const CurveColumns& columns);

/// Checks that a header fits the curve that is read, and finds the units of its columns. A unit
/// that `format` sets takes precedence over the header's. Every failure is an InputError.
struct CurveHeader {
  const Header& header;
  /// The header of the table's first block, which supplies what a later block omits; or null.
  const Header* first_block;
  CurveColumns columns;
  bool wide;  ///< the table has more than two columns
  const CurveFormat& format;
  Quantity quantity;

  /// Refuses the default columns if the header puts the wavelength or the property elsewhere.
  void check_default_columns() const;
  std::optional<Unit> axis_unit(Warnings& warnings) const;
  std::optional<Unit> value_unit(Warnings& warnings) const;
  /// Converts a spectrum of power, or a density along the other axis, to photons along `axis`.
  void convert_spectrum(std::vector<CurvePoint>& points, const std::optional<Unit>& axis,
                        Warnings& warnings) const;
};

/// Throws InputError, at `where`, if the key "unit" does not fit the quantity.
void check_unit_key(const CurveFormat& format, Quantity quantity, const std::string& where);

Curve make_curve(CurvePoints input, const std::optional<Unit>& axis,
                 const std::optional<Unit>& unit, Quantity quantity, Warnings& warnings);

}  // namespace aktis

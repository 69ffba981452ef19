// Converts, checks and sorts the points that the user gave, and makes a Curve of them.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "io/tables/curves/curve_file.hpp"

namespace aktis {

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

/// Throws InputError, at `where`, if the key "unit" does not fit the quantity.
void check_unit_key(const CurveFormat& format, Quantity quantity, const std::string& where);

Curve make_curve(CurvePoints input, const std::optional<Unit>& axis,
                 const std::optional<Unit>& unit, Quantity quantity, Warnings& warnings);

}  // namespace aktis

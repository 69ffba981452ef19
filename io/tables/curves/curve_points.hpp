// From points as the user gave them to a checked Curve.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "io/tables/curves/curve_file.hpp"
#include "io/tables/unit.hpp"

namespace aktis {

struct CurvePoint {
  double x, y;
  std::size_t place;  ///< a line, or an index in the config
};

struct CurvePoints {
  std::vector<CurvePoint> points;  ///< not empty; finite
  std::string where;
  /// Where a point's x or y was given, as InputError takes it.
  std::function<std::string(std::size_t place)> where_x, where_y;
  bool axis_from_header = false;
};

/// The units that the keys set. The second throws InputError, at `where`, if it does not fit.
std::optional<Unit> axis_unit_of(const CurveFormat& format);
std::optional<Unit> value_unit_of(const CurveFormat& format, Quantity quantity,
                                  const std::string& where);

Curve make_curve(CurvePoints input, const std::optional<Unit>& axis,
                 const std::optional<Unit>& unit, Quantity quantity, Warnings& warnings);

}  // namespace aktis

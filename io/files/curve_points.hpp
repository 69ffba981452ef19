// From points as the user gave them to a checked Curve.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "io/files/curve_file.hpp"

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
};

Curve make_curve(CurvePoints input, std::optional<AxisUnit> axis, std::optional<ValueUnit> unit,
                 Quantity quantity, Warnings& warnings);

}  // namespace aktis

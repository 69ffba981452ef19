#include "geometry/shapes/require.hpp"

#include <fmt/format.h>

#include "core/base/format.hpp"
#include "geometry/detector.hpp"

namespace aktis {

std::string to_text(double value) { return format_number(value, 6); }

std::string to_text(const Vec3d& point) {
  return fmt::format("({}, {}, {})", to_text(point.x), to_text(point.y), to_text(point.z));
}

void require_positive(double length, const std::string& name) {
  if (!(length > 0)) refuse_shape(name + " must be above 0, not " + to_text(length));
  require_not_negative(length, name);
}

void require_not_negative(double length, const std::string& name) {
  if (!(length >= 0)) refuse_shape(name + " must be 0 or more, not " + to_text(length));
  if (length > limits::coordinate) {
    refuse_shape(name + " is " + to_text(length) + " mm; the limit is " +
                 to_text(limits::coordinate));
  }
}

bool is_coordinate(double value) { return std::abs(value) <= 2 * limits::coordinate; }

}  // namespace aktis

#include "geometry/shapes/require.hpp"

#include <locale>
#include <sstream>

#include "geometry/detector.hpp"

namespace aktis {

std::string to_text(double value) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << value + 0.0;  // no "-0"
  return text.str();
}

std::string to_text(const Vec3d& point) {
  return "(" + to_text(point.x) + ", " + to_text(point.y) + ", " + to_text(point.z) + ")";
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

}  // namespace aktis

#include "geometry/shapes/tessellation/segments.hpp"

#include "core/math/transform.hpp"

namespace aktis {

double sagitta(double radius, int segments) {
  const double sin = sincos_degrees(90.0 / segments).sin;
  return 2 * radius * sin * sin;
}

}  // namespace aktis

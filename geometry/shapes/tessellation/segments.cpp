#include "geometry/shapes/tessellation/segments.hpp"

#include <algorithm>

#include "core/math/transform.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis {

double sagitta(double radius, int segments) {
  const double sin = sincos_degrees(90.0 / segments).sin;
  return 2 * radius * sin * sin;
}

int segments_for(double radius, Tolerance tolerance) {
  if (!tolerance) return default_segments;
  require_positive(*tolerance, "the tolerance");
  if (!(sagitta(radius, limits::segments) <= *tolerance)) {
    refuse_shape("the tolerance needs more than " + std::to_string(limits::segments) +
                 " segments to a circle of radius " + to_text(radius) + " mm; raise it");
  }
  // The small-angle estimate is never too low, and at most one step too high.
  const double estimate = pi * std::sqrt(radius / (2 * *tolerance));
  int segments = std::max(8, 4 * static_cast<int>(estimate / 4));
  while (sagitta(radius, segments) > *tolerance) segments += 4;
  return segments;
}

}  // namespace aktis

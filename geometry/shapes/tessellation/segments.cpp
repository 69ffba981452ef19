#include "geometry/shapes/tessellation/segments.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/math/transform.hpp"
#include "geometry/shapes/require.hpp"
#include "geometry/shapes/tessellation/revolve.hpp"

namespace aktis {

double sagitta(double radius, int segments) {
  const double sin = sincos_degrees(90.0 / segments).sin;
  return 2 * radius * sin * sin;
}

int segments_for(double radius, Tolerance tolerance) {
  if (!tolerance) return default_segments;
  require_positive(*tolerance, "the tolerance");
  if (!(sagitta(radius, limits::segments) <= *tolerance)) {
    refuse_shape(fmt::format(
        "the tolerance needs more than {} segments to a circle of radius {} mm; raise it",
        limits::segments, to_text(radius)));
  }
  // The small-angle estimate is never too low, and at most one step too high.
  const double estimate = pi * std::sqrt(radius / (2 * *tolerance));
  int segments = std::max(8, 4 * static_cast<int>(estimate / 4));
  while (sagitta(radius, segments) > *tolerance) segments += 4;
  return segments;
}

int segments_for_half(double radius, Tolerance tolerance) {
  if (!tolerance) return default_segments;
  require_positive(*tolerance, "the tolerance");
  return segments_for(radius, *tolerance / 2);
}

}  // namespace aktis

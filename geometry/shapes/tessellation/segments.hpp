// How finely curved shapes are meshed.
#pragma once

#include <cstddef>
#include <optional>

namespace aktis {

/// How far facets may lie from the true surface, in mm. Without one, every circle has
/// `default_segments`, so that coaxial shapes share their tessellation.
using Tolerance = std::optional<double>;

inline constexpr int default_segments = 96;

/// In degrees about z, from +x towards +y.
struct AngleRange {
  double start = 0;
  double sweep = 360;  ///< above 0, at most 360
};

namespace limits {
inline constexpr int segments = 100'000;  ///< to a circle
inline constexpr std::size_t shape_triangles = 10'000'000;
inline constexpr std::size_t outline_points = 10'000;  ///< of a profile or a polygon
}  // namespace limits

/// How far a regular polygon lies inside the circle through its corners.
double sagitta(double radius, int segments);

/// The fewest segments, a multiple of 4 and at least 8, whose sagitta is within the tolerance.
/// Throws InputError if that is more than limits::segments.
int segments_for(double radius, Tolerance tolerance);

/// Likewise for a shape that is curved in two directions, each of which gets half the tolerance.
int segments_for_half(double radius, Tolerance tolerance);

}  // namespace aktis

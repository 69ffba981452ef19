// Ranges of angle, and how finely a mesh follows a circle.
#pragma once

#include <cstddef>

namespace aktis {

inline constexpr int default_segments = 96;  ///< to a circle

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

}  // namespace aktis

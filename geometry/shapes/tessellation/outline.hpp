// Polygons and polylines in a plane.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "geometry/mesh/mesh.hpp"

namespace aktis {

struct Point2 {
  double x = 0, y = 0;
};

using Outline = std::vector<Point2>;

inline Point2 operator+(Point2 a, Point2 b) { return {a.x + b.x, a.y + b.y}; }
inline Point2 operator-(Point2 a, Point2 b) { return {a.x - b.x, a.y - b.y}; }
inline Point2 operator*(double s, Point2 a) { return {s * a.x, s * a.y}; }
inline double dot(Point2 a, Point2 b) { return a.x * b.x + a.y * b.y; }
inline double cross(Point2 a, Point2 b) { return a.x * b.y - a.y * b.x; }
inline double norm(Point2 a) { return std::sqrt(dot(a, a)); }

/// "(x, y)", for messages.
std::string to_text(Point2 point);

/// Throws InputError, calling the outline `name`, for too many points or a point out of range.
void require_within_limits(const Outline& points, const std::string& name);

/// The distance below which two of the outline's points are the same point.
double resolution(const Outline& outline);

/// Positive for an anticlockwise loop.
double signed_area(const Outline& loop);

double distance_to_segment(Point2 point, Point2 a, Point2 b);

/// How far along a-b, from 0 to 1, it meets c-d; nothing if it does not, or if they are parallel.
std::optional<double> crossing(Point2 a, Point2 b, Point2 c, Point2 d);

/// The polygon anticlockwise, with each corner once. Throws InputError, calling it `name`, unless
/// it has an area and neither crosses nor touches itself.
Outline simple_polygon(Outline points, const std::string& name);

/// Anticlockwise triangles that cover a result of simple_polygon and use all of its corners.
std::vector<TriangleIndices> triangulate(const Outline& polygon);

/// Triangulates the polygon with these corners, which may go to a hole and back along one line.
std::vector<TriangleIndices> triangulate(const Outline& points, std::vector<std::uint32_t> corners);

}  // namespace aktis

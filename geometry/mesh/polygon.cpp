#include "geometry/mesh/polygon.hpp"

#include <algorithm>

namespace aktis {
namespace {

/// Triangulates a face, as seen along its mean normal.
class EarClipper {
 public:
  EarClipper(const std::vector<Vec3d>& vertices, std::vector<std::uint32_t> corners)
      : vertices_(vertices), corners_(std::move(corners)) {
    const Vec3d& first = vertices_[corners_[0]];
    for (std::size_t i = 1; i + 1 < size(); ++i) {
      normal_ = normal_ + cross(vertices_[corners_[i]] - first, vertices_[corners_[i + 1]] - first);
    }
  }

  std::size_t size() const { return corners_.size(); }

  bool convex() const {
    for (std::size_t i = 0; i < size(); ++i) {
      const auto [a, b, c] = ear(i);
      if (turn(a, b, c) < 0) return false;
    }
    return true;
  }

  /// Cuts off the corner after i, if no other corner lies in the triangle that goes with it.
  bool clip(std::size_t i, std::vector<TriangleIndices>& triangles) {
    const TriangleIndices t = ear(i);
    const auto blocks = [&](std::uint32_t p) {
      if (turn(t[0], t[1], p) < 0 || turn(t[1], t[2], p) < 0 || turn(t[2], t[0], p) < 0)
        return false;
      return std::none_of(t.begin(), t.end(),
                          [&](std::uint32_t k) { return vertices_[k] == vertices_[p]; });
    };
    const double bend = turn(t[0], t[1], t[2]);
    if (bend < 0 || (bend > 0 && std::any_of(corners_.begin(), corners_.end(), blocks)))
      return false;
    triangles.push_back(t);
    corners_.erase(corners_.begin() + static_cast<std::ptrdiff_t>((i + 1) % size()));
    return true;
  }

  void fan(std::vector<TriangleIndices>& triangles) const {
    for (std::size_t i = 1; i + 1 < size(); ++i) {
      triangles.push_back({corners_[0], corners_[i], corners_[i + 1]});
    }
  }

 private:
  TriangleIndices ear(std::size_t i) const {
    return {corners_[i], corners_[(i + 1) % size()], corners_[(i + 2) % size()]};
  }

  /// Positive for a left turn, and 0 for one that rounding could explain.
  double turn(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
    const Vec3d ab = vertices_[b] - vertices_[a];
    const Vec3d ac = vertices_[c] - vertices_[a];
    const double value = dot(cross(ab, ac), normal_);
    return value * value > 1e-28 * dot(ab, ab) * dot(ac, ac) * dot(normal_, normal_) ? value : 0;
  }

  const std::vector<Vec3d>& vertices_;
  std::vector<std::uint32_t> corners_;
  Vec3d normal_;
};

}  // namespace

ConvexPolygon clipped(const ConvexPolygon& polygon, const Vec3d& normal, double least) {
  const auto is_kept = [&](const Vec3d& corner) { return dot(normal, corner) >= least; };
  if (std::none_of(polygon.begin(), polygon.end(), is_kept)) return {};
  if (std::all_of(polygon.begin(), polygon.end(), is_kept)) return polygon;
  ConvexPolygon kept;
  kept.reserve(polygon.size() + 1);
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Vec3d &from = polygon[i], &to = polygon[(i + 1) % polygon.size()];
    const double a = dot(normal, from) - least, b = dot(normal, to) - least;
    if (a >= 0) kept.push_back(from);
    if ((a < 0) != (b < 0)) kept.push_back(fma(a / (a - b), to - from, from));
  }
  return kept;
}

Vec3d area_normal(const ConvexPolygon& polygon) {
  Vec3d sum;
  for (std::size_t i = 2; i < polygon.size(); ++i) {
    sum = sum + cross(polygon[i - 1] - polygon[0], polygon[i] - polygon[0]);
  }
  return sum;
}

Vec3d point_in(const ConvexPolygon& polygon) {
  Vec3d sum;
  double weights = 0;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const double weight = std::sqrt(static_cast<double>(i) + 2);
    sum = fma(weight, polygon[i] - polygon[0], sum);
    weights += weight;
  }
  return fma(1 / weights, sum, polygon[0]);
}

bool add_face(Mesh& mesh, std::vector<std::uint32_t> corners) {
  if (corners.size() < 3) return false;
  EarClipper clipper(mesh.vertices, std::move(corners));
  if (clipper.size() > 3 && !clipper.convex()) {
    if (clipper.size() > limits::concave_corners) return false;
    for (std::size_t i = 0, misses = 0; clipper.size() > 3; i = (i + 1) % clipper.size()) {
      misses = clipper.clip(i, mesh.triangles) ? 0 : misses + 1;
      if (misses > clipper.size()) return false;
    }
  }
  clipper.fan(mesh.triangles);
  return true;
}

}  // namespace aktis

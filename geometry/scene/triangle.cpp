#include "geometry/scene/triangle.hpp"

namespace aktis {
namespace {

double segment_distance(const Vec3d& from, const Vec3d& edge, const Vec3d& point) {
  const double along = std::clamp(dot(point - from, edge) / dot(edge, edge), 0.0, 1.0);
  return norm(point - fma(along, edge, from));
}

bool separated(const Triangle& a, const Triangle& b, const Vec3d& axis, double margin) {
  const auto range = [&](const Triangle& t) {
    return std::minmax({dot(axis, t.corner[0] - a.corner[0]), dot(axis, t.corner[1] - a.corner[0]),
                        dot(axis, t.corner[2] - a.corner[0])});
  };
  const auto [a_low, a_high] = range(a);
  const auto [b_low, b_high] = range(b);
  const double gap = std::max(a_low - b_high, b_low - a_high);
  return gap > 0 && gap * gap > margin * margin * dot(axis, axis);
}

}  // namespace

Bounds Triangle::bounds() const {
  Bounds result;
  for (const Vec3d& point : corner) result.add(point);
  return result;
}

double inset(const Triangle& triangle, const Vec3d& point) {
  const Vec3d normal = triangle.normal();
  double least = Bounds::huge;
  for (int i = 0; i < 3; ++i) {
    const Vec3d inwards = cross(normal, triangle.edge(i));
    const double length = norm(inwards);
    if (length == 0) return -Bounds::huge;
    least = std::min(least, dot(inwards, point - triangle.corner[i]) / length);
  }
  return least;
}

double distance(const Triangle& triangle, const Vec3d& point) {
  if (inset(triangle, point) > 0) {
    return std::abs(dot(normalized(triangle.normal()), point - triangle.corner[0]));
  }
  double least = Bounds::huge;
  for (int i = 0; i < 3; ++i) {
    least = std::min(least, segment_distance(triangle.corner[i], triangle.edge(i), point));
  }
  return least;
}

// The separating-axis test: normals, normals of the edges within each plane, and pairs of edges.
bool within(const Triangle& a, const Triangle& b, double margin) {
  const Vec3d normal_a = a.normal();
  const Vec3d normal_b = b.normal();
  if (separated(a, b, normal_a, margin) || separated(a, b, normal_b, margin)) return false;
  for (int i = 0; i < 3; ++i) {
    if (separated(a, b, cross(normal_a, a.edge(i)), margin)) return false;
    if (separated(a, b, cross(normal_b, b.edge(i)), margin)) return false;
    for (int j = 0; j < 3; ++j) {
      if (separated(a, b, cross(a.edge(i), b.edge(j)), margin)) return false;
    }
  }
  return true;
}

std::optional<Piercing> pierce(const Triangle& triangle, const Vec3d& from, const Vec3d& to,
                               double margin, double least_inset) {
  const Vec3d normal = triangle.normal();
  const double start = dot(normal, from - triangle.corner[0]);
  const double end = dot(normal, to - triangle.corner[0]);
  if (start * end >= 0) return {};
  const double scaled_margin = margin * norm(normal);
  if (std::min(std::abs(start), std::abs(end)) <= scaled_margin) return {};
  const auto at_height = [&](double height) {
    return fma(std::clamp((height - start) / (end - start), 0.0, 1.0), to - from, from);
  };
  if (inset(triangle, at_height(0)) < least_inset) return {};
  return Piercing{at_height(0), at_height(-4 * scaled_margin), at_height(4 * scaled_margin)};
}

}  // namespace aktis

#include "geometry/mesh/triangle.hpp"

namespace aktis {
namespace {

double segment_distance(const Vec3d& from, const Vec3d& edge, const Vec3d& point) {
  if (dot(edge, edge) == 0) return norm(point - from);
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

/// True if all of `b` lies beyond one edge of `a`, or within `margin` of that.
bool beyond_an_edge(const Triangle& a, const Triangle& b, double margin) {
  const Vec3d normal = a.normal();
  for (int i = 0; i < 3; ++i) {
    const Vec3d inwards = cross(normal, a.edge(i));
    const auto depth = [&](int corner) { return dot(inwards, b.corner[corner] - a.corner[i]); };
    const double deepest = std::max({depth(0), depth(1), depth(2)});
    if (deepest <= 0 || deepest * deepest <= margin * margin * dot(inwards, inwards)) return true;
  }
  return false;
}

/// The ends of the line in which a triangle meets the plane dot(normal, point) = height.
std::optional<std::array<Vec3d, 2>> section(const Triangle& triangle, const Vec3d& normal,
                                            double height) {
  std::array<Vec3d, 2> ends;
  int found = 0;
  for (int i = 0; i < 3; ++i) {
    const double from = dot(normal, triangle.corner[i]) - height;
    const double to = dot(normal, triangle.corner[(i + 1) % 3]) - height;
    if ((from < 0) != (to < 0)) {
      ends[found++] = fma(from / (from - to), triangle.edge(i), triangle.corner[i]);
    }
  }
  return found == 2 ? std::optional(ends) : std::nullopt;
}

/// The middle of the part of a line that lies over a triangle.
std::optional<Vec3d> middle_over(const Triangle& triangle, const std::array<Vec3d, 2>& ends) {
  double first = 0, last = 1;
  for (int i = 0; i < 3; ++i) {
    const Vec3d inwards = cross(triangle.normal(), triangle.edge(i));
    const double from = dot(inwards, ends[0] - triangle.corner[i]);
    const double to = dot(inwards, ends[1] - triangle.corner[i]);
    if (from < 0 && to < 0) return {};
    if (from < 0) first = std::max(first, from / (from - to));
    if (to < 0) last = std::min(last, from / (from - to));
  }
  if (first > last) return {};
  return fma(0.5 * (first + last), ends[1] - ends[0], ends[0]);
}

}  // namespace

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
bool are_near(const Triangle& a, const Triangle& b, double margin) {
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

std::optional<Vec3d> pierce(const Triangle& triangle, const Vec3d& from, const Vec3d& to,
                            double margin) {
  const Vec3d normal = triangle.normal();
  const double start = dot(normal, from - triangle.corner[0]);
  const double end = dot(normal, to - triangle.corner[0]);
  if (start * end >= 0) return {};
  if (std::min(std::abs(start), std::abs(end)) <= margin * norm(normal)) return {};
  const Vec3d point = fma(start / (start - end), to - from, from);
  return inset(triangle, point) < margin ? std::nullopt : std::optional(point);
}

std::vector<Vec3d> beside_cut(const Triangle& own, const Triangle& face, double margin) {
  std::vector<Vec3d> points;
  if (norm(face.normal()) == 0) return points;
  const Vec3d normal = normalized(face.normal());
  for (const double offset : {-2 * margin, 2 * margin}) {
    const auto ends = section(own, normal, dot(normal, face.corner[0]) + offset);
    if (const auto point = ends ? middle_over(face, *ends) : std::nullopt) points.push_back(*point);
  }
  return points;
}

bool coincide(const Triangle& a, const Triangle& b, double margin) {
  const Vec3d of_a = a.normal(), of_b = b.normal();
  return dot(of_a, of_b) * dot(of_a, of_b) > 0.9998 * dot(of_a, of_a) * dot(of_b, of_b) &&
         !beyond_an_edge(a, b, margin) && !beyond_an_edge(b, a, margin) && are_near(a, b, margin);
}

Vec3d shared_point(const Triangle& a, const Triangle& b) {
  std::vector<Vec3d> outline(a.corner.begin(), a.corner.end());
  for (int edge = 0; edge < 3; ++edge) {
    const Vec3d inwards = cross(b.normal(), b.edge(edge));
    std::vector<Vec3d> kept;
    for (std::size_t i = 0; i < outline.size(); ++i) {
      const Vec3d &p = outline[i], &q = outline[(i + 1) % outline.size()];
      const double at_p = dot(inwards, p - b.corner[edge]), at_q = dot(inwards, q - b.corner[edge]);
      if (at_p >= 0) kept.push_back(p);
      if (at_p * at_q < 0) kept.push_back(fma(at_p / (at_p - at_q), q - p, p));
    }
    if (!kept.empty()) outline = std::move(kept);
  }
  Vec3d sum;
  for (const Vec3d& point : outline) sum = sum + point;
  return (1.0 / static_cast<double>(outline.size())) * sum;
}

}  // namespace aktis

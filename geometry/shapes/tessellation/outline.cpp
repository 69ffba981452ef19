#include "geometry/shapes/tessellation/outline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "geometry/detector.hpp"
#include "geometry/shapes/require.hpp"
#include "geometry/shapes/tessellation/segments.hpp"

namespace aktis {
namespace {

bool boxes_apart(Point2 a, Point2 b, Point2 c, Point2 d, double margin) {
  return std::min(a.y, b.y) > std::max(c.y, d.y) + margin ||
         std::min(c.y, d.y) > std::max(a.y, b.y) + margin ||
         std::min(a.x, b.x) > std::max(c.x, d.x) + margin ||
         std::min(c.x, d.x) > std::max(a.x, b.x) + margin;
}

/// Where edges i < j of a loop meet, other than at a corner that they share. Its last point is its
/// first.
std::optional<Point2> contact(const Outline& loop, std::size_t i, std::size_t j, double margin) {
  const Point2 a = loop[i], b = loop[i + 1], c = loop[j], d = loop[j + 1];
  if (boxes_apart(a, b, c, d, margin)) return {};
  const bool b_is_c = j == i + 1;
  const bool d_is_a = i == 0 && j + 2 == loop.size();
  if (!d_is_a && distance_to_segment(a, c, d) <= margin) return a;
  if (!b_is_c && distance_to_segment(b, c, d) <= margin) return b;
  if (!b_is_c && distance_to_segment(c, a, b) <= margin) return c;
  if (!d_is_a && distance_to_segment(d, a, b) <= margin) return d;
  if (b_is_c || d_is_a) return {};
  if (const auto along = crossing(a, b, c, d)) return a + *along * (b - a);
  return {};
}

/// Cuts corners off a polygon, the one with the shortest diagonal first, which avoids slivers.
class EarClipper {
 public:
  EarClipper(const Outline& points, std::vector<std::uint32_t> corners)
      : points_(points), margin_(resolution(points) / 4), corners_(std::move(corners)) {
    rate_all();
  }

  std::vector<TriangleIndices> run() {
    std::vector<TriangleIndices> triangles;
    while (corners_.size() >= 3) {
      if (diagonals_[best()] == no_ear) rate_all();
      const std::size_t ear = best();
      if (diagonals_[ear] == no_ear) {
        refuse_shape("the outline is too thin to mesh near " + to_text(points_[corners_[ear]]));
      }
      triangles.push_back(triangle_at(ear));
      corners_.erase(corners_.begin() + static_cast<std::ptrdiff_t>(ear));
      diagonals_.erase(diagonals_.begin() + static_cast<std::ptrdiff_t>(ear));
      const std::size_t count = corners_.size();
      for (const std::size_t k : {ear % count, (ear + count - 1) % count}) diagonals_[k] = rate(k);
    }
    return triangles;
  }

 private:
  static constexpr double no_ear = std::numeric_limits<double>::infinity();

  TriangleIndices triangle_at(std::size_t k) const {
    const std::size_t count = corners_.size();
    return {corners_[(k + count - 1) % count], corners_[k], corners_[(k + 1) % count]};
  }

  /// The length of the diagonal that cuts off corner k, if that is an ear.
  double rate(std::size_t k) const {
    const TriangleIndices ear = triangle_at(k);
    const Point2 a = points_[ear[0]], b = points_[ear[1]], c = points_[ear[2]];
    const double diagonal = norm(a - c);
    if (!(cross(b - a, c - a) > margin_ * diagonal)) return no_ear;
    const auto blocks = [&](std::uint32_t corner) {
      const Point2 p = points_[corner];
      return cross(a - c, p - c) >= -margin_ * diagonal && cross(b - a, p - a) >= 0 &&
             cross(c - b, p - b) >= 0 && corner != ear[0] && corner != ear[1] && corner != ear[2];
    };
    if (std::any_of(corners_.begin(), corners_.end(), blocks)) return no_ear;
    return diagonal;
  }

  void rate_all() {
    diagonals_.resize(corners_.size());
    for (std::size_t k = 0; k < corners_.size(); ++k) diagonals_[k] = rate(k);
  }

  std::size_t best() const {
    return std::min_element(diagonals_.begin(), diagonals_.end()) - diagonals_.begin();
  }

  const Outline& points_;
  double margin_;
  std::vector<std::uint32_t> corners_;  // the corners that are left
  std::vector<double> diagonals_;       // for each corner that is left
};

}  // namespace

std::string to_text(Point2 point) {
  return fmt::format("({}, {})", to_text(point.x), to_text(point.y));
}

void require_within_limits(const Outline& points, const std::string& name) {
  // Closing a profile adds up to three points.
  if (points.size() > limits::outline_points + 3) {
    refuse_shape(fmt::format("{} has more than {} points", name, limits::outline_points));
  }
  for (const Point2 point : points) {
    if (!(std::abs(point.x) <= limits::coordinate && std::abs(point.y) <= limits::coordinate)) {
      refuse_shape(name + " has the point " + to_text(point) + "; the limit is " +
                   to_text(limits::coordinate) + " mm");
    }
  }
}

double resolution(const Outline& outline) {
  double largest = 0;
  for (const Point2 p : outline) largest = std::max({largest, std::abs(p.x), std::abs(p.y)});
  return 1e-12 * largest;
}

double signed_area(const Outline& loop) {
  double twice_area = 0;
  for (std::size_t i = 2; i < loop.size(); ++i) {
    twice_area += cross(loop[i - 1] - loop[0], loop[i] - loop[0]);
  }
  return twice_area / 2;
}

double distance_to_segment(Point2 point, Point2 a, Point2 b) {
  const Point2 edge = b - a;
  const double along = dot(point - a, edge);
  if (along <= 0) return norm(point - a);
  if (along >= dot(edge, edge)) return norm(point - b);
  return std::abs(cross(edge, point - a)) / norm(edge);
}

std::optional<double> crossing(Point2 a, Point2 b, Point2 c, Point2 d) {
  if (boxes_apart(a, b, c, d, 0)) return {};
  const auto straddles = [](double p, double q) {
    return p != q && std::min(p, q) <= 0 && std::max(p, q) >= 0;
  };
  const double side_a = cross(d - c, a - c), side_b = cross(d - c, b - c);
  if (!straddles(side_a, side_b) || !straddles(cross(b - a, c - a), cross(b - a, d - a))) return {};
  return side_a / (side_a - side_b);
}

Outline simple_polygon(Outline points, const std::string& name) {
  if (points.size() < 3) refuse_shape(name + " needs at least three points");
  points.push_back(points.front());
  require_within_limits(points, name);
  const double margin = resolution(points);
  Outline loop;
  for (const Point2 point : points) {
    if (loop.empty() || norm(point - loop.back()) > margin) loop.push_back(point);
  }
  if (loop.size() < 2) refuse_shape(name + " needs at least two different points");
  if (loop.size() < 4) refuse_shape(name + " encloses no area");
  loop.back() = loop.front();
  for (std::size_t j = 1; j + 1 < loop.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      if (const auto point = contact(loop, i, j, margin)) {
        refuse_shape(name + " crosses or touches itself at " + to_text(*point));
      }
    }
  }
  if (signed_area(loop) < 0) std::reverse(loop.begin(), loop.end());
  loop.pop_back();
  return loop;
}

std::vector<TriangleIndices> triangulate(const Outline& polygon) {
  std::vector<std::uint32_t> corners(polygon.size());
  std::iota(corners.begin(), corners.end(), 0U);
  return triangulate(polygon, std::move(corners));
}

std::vector<TriangleIndices> triangulate(const Outline& points,
                                         std::vector<std::uint32_t> corners) {
  return EarClipper(points, std::move(corners)).run();
}

}  // namespace aktis

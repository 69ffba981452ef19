// The inner face of a wall of even thickness, for a solid of revolution.
#include <algorithm>

#include "core/math/transform.hpp"
#include "geometry/shapes/require.hpp"
#include "geometry/shapes/tessellation/pmt.hpp"

namespace aktis {
namespace {

Point2 unit(Point2 a) { return {a.x / norm(a), a.y / norm(a)}; }
Point2 left_of(Point2 a) { return {0 - a.y, a.x}; }

/// Every edge moved to its left and joined to the next. Where the moved edges run past each other
/// it has loops, which lie too near the outer profile.
class RawOffset {
 public:
  RawOffset(const Profile& outer, double thickness, int segments)
      : thickness_(thickness), least_cosine_(sincos_degrees(360.0 / segments).cos) {
    const std::size_t last = outer.size() - 1;
    // At the axis the profile turns through the horizontal into its own mirror image.
    const Point2 first_edge = unit(outer[1] - outer[0]);
    if (first_edge.y < 0) add_point(outer[0], {1, 0});
    add_end(outer[0], {1, 0}, first_edge, first_edge);
    for (std::size_t i = 1; i < last; ++i) {
      add_corner(outer[i], outer[i] - outer[i - 1], outer[i + 1] - outer[i]);
    }
    const Point2 last_edge = unit(outer[last] - outer[last - 1]);
    add_end(outer[last], last_edge, {-1, 0}, last_edge);
    if (last_edge.y < 0) add_point(outer[last], {-1, 0});
  }

  const Outline& points() const { return points_; }

 private:
  void add_point(Point2 corner, Point2 direction) {
    points_.push_back(corner + thickness_ * left_of(direction));
  }

  /// Where the moved edges of these unit directions meet.
  void add_mitre(Point2 corner, Point2 in, Point2 out) {
    add_point(corner, (1 / (1 + dot(in, out))) * (in + out));
  }

  void add_arc(Point2 corner, Point2 in, Point2 out) {
    if (points_.size() > 4 * limits::outline_points) {
      refuse_shape(
          "the inner face needs too many points; smooth the profile or raise the tolerance");
    }
    if (dot(in, out) >= least_cosine_) {
      add_mitre(corner, in, out);
      return;
    }
    const Point2 middle = unit(left_of(out - in));
    add_arc(corner, in, middle);
    add_arc(corner, middle, out);
  }

  void add_end(Point2 corner, Point2 in, Point2 out, Point2 edge) {
    if (edge.y < 0) {
      add_arc(corner, in, out);
    } else {
      add_point(corner, edge);
    }
  }

  void add_corner(Point2 corner, Point2 edge_in, Point2 edge_out) {
    const Point2 in = unit(edge_in), out = unit(edge_out);
    const double room = std::min(norm(edge_in), norm(edge_out)) / 2;
    if (cross(in, out) < 0) {
      add_arc(corner, in, out);
    } else if (thickness_ * cross(in, out) < room * (1 + dot(in, out))) {
      add_mitre(corner, in, out);
    } else {
      add_point(corner, in);
      add_point(corner, out);
    }
  }

  double thickness_;
  double least_cosine_;  // of the largest turn that one mitre may stand for
  Outline points_;
};

Point2 on_axis_between(Point2 a, Point2 b) { return {0, a.y + a.x / (a.x - b.x) * (b.y - a.y)}; }

/// Follows the raw offset from `point` on its edge `edge` back to the axis, and leaves out each
/// loop by turning onto the first later edge that it meets.
Profile follow(const Outline& raw, std::size_t edge, Point2 point) {
  Profile path{point};
  while (edge + 1 < raw.size()) {
    Point2 end = raw[edge + 1];
    const bool reaches_axis = end.x <= 0;
    if (end.x < 0) end = on_axis_between(raw[edge], end);
    double nearest = 1;
    std::size_t next = edge + 1;
    for (std::size_t later = edge + 2; later + 1 < raw.size(); ++later) {
      const std::optional<double> along = crossing(point, end, raw[later], raw[later + 1]);
      if (along && *along <= nearest) {
        nearest = *along;
        next = later;
      }
    }
    point = nearest == 1 ? end : point + nearest * (end - point);
    path.push_back(point);
    if (reaches_axis && nearest == 1) break;
    edge = next;
  }
  return path;
}

}  // namespace

double distance_to_polyline(Point2 point, const Outline& polyline) {
  double least = HUGE_VAL;
  for (std::size_t i = 1; i < polyline.size(); ++i) {
    least = std::min(least, distance_to_segment(point, polyline[i - 1], polyline[i]));
  }
  return least;
}

Profile inward_offset(const Profile& outer, double thickness, int segments) {
  const double margin = 100 * resolution(outer);
  const auto deep_enough = [&](Point2 point) {
    return distance_to_polyline(point, outer) >= thickness - margin;
  };
  const std::string glass = "glass " + to_text(thickness) + " mm thick ";
  const Outline raw = RawOffset(outer, thickness, segments).points();

  Profile inner;
  for (std::size_t i = 0; i + 1 < raw.size(); ++i) {
    if (raw[i].x > 0 || raw[i + 1].x <= 0) continue;
    const Point2 start = on_axis_between(raw[i], raw[i + 1]);
    if (!deep_enough(start)) continue;
    if (!inner.empty()) refuse_shape(glass + "divides the vacuum below z = " + to_text(start.y));
    inner = follow(raw, i, start);
  }
  if (largest_radius(inner) <= margin || inner.back().x != 0 ||
      inner.back().y <= inner.front().y + margin) {
    refuse_shape(glass + "leaves no vacuum on the axis");
  }
  for (std::size_t i = 1; i < inner.size(); ++i) {
    for (const Point2 point : {inner[i], 0.5 * (inner[i - 1] + inner[i])}) {
      if (!deep_enough(point)) refuse_shape(glass + "does not fit near " + to_text(point));
    }
  }
  // Parts of the raw offset that were left out yet lie deep enough bound a second vacuum.
  for (std::size_t i = 1; i < raw.size(); ++i) {
    for (const Point2 point : {raw[i], 0.5 * (raw[i - 1] + raw[i])}) {
      if (point.x > 0 && deep_enough(point) && distance_to_polyline(point, inner) > thickness / 4) {
        refuse_shape(glass + "cuts off a part of the vacuum near " + to_text(point));
      }
    }
  }
  return sheet_profile(inner, "the inner face of " + glass.substr(0, glass.size() - 1));
}

}  // namespace aktis

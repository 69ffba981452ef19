#include "geometry/shapes/profiles/offset.hpp"

#include <algorithm>

#include "geometry/shapes/profiles/circular_arcs.hpp"
#include "geometry/shapes/profiles/profile.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

/// Behind a corner that turns by less than this, in radians, the two offsets are made to meet at
/// one point: they cross too obliquely to find where, or leave too short a gap for an arc.
constexpr double slight_turn = 1e-5;

/// Circular arcs, with a BVH to find those near a place.
struct IndexedArcs {
  IndexedArcs(CircularArcs list, double margin) : arcs(std::move(list)) {
    boxes.reserve(arcs.size());
    for (const Arc& arc : arcs) {
      Bounds& box = boxes.emplace_back(profile_box(arc.from));
      box.add(profile_box(arc.to));
      box = box.padded(norm(middle_of(arc) - 0.5 * (arc.from + arc.to)) + margin);
    }
    bvh = BinaryBvh(boxes, BinaryBvh::SplitMethod::median);
  }

  /// At most `limit`.
  double distance(Point2 point, double limit) const {
    return bvh.minimise(
        limit,
        [&](const Bounds& box) {
          return box.distance({point.x, point.y, 0});
        },
        [&](std::uint32_t i) { return distance_to_arc(arcs[i], point); });
  }

  CircularArcs arcs;
  std::vector<Bounds> boxes;
  BinaryBvh bvh;
};

/// Every arc moved to its left, and an arc around each concave corner. Behind a convex corner they
/// run past each other, and the parts that do so lie too near the outer profile.
CircularArcs raw_offset(const CircularArcs& outer, double thickness) {
  CircularArcs raw;
  // At the axis the profile turns through the horizontal into its own mirror image.
  Point2 in{1, 0};
  bool follows_arc = false;
  for (std::size_t i = 0; i <= outer.size(); ++i) {
    const bool is_last = i == outer.size();
    const Point2 corner = is_last ? outer.back().to : outer[i].from;
    const Point2 out = is_last ? Point2{-1, 0} : tangent_at(outer[i], corner);
    Point2 from = corner + thickness * left_of(out);
    if (norm(out - in) < slight_turn) {
      from = corner + thickness / (1 + dot(in, out)) * left_of(in + out);
      if (i == 0 || is_last) from.x = 0;
      if (follows_arc) raw.back().to = from;
    } else if (cross(in, out) < 0 || norm(out + in) < slight_turn) {
      const Arc around = circular_arc(corner + thickness * left_of(in), in, -1 / thickness, from);
      for (const CircularArc& arc : as_circular_arcs({around}, 0)) raw.push_back(arc);
    }
    if (is_last) break;
    const CircularArc& arc = outer[i];
    in = tangent_at(arc, arc.to);
    const Point2 to = arc.to + thickness * left_of(in);
    const double shrinkage = 1 - curvature_of(arc) * thickness;
    follows_arc = shrinkage > 1e-9;
    if (!follows_arc) continue;
    raw.push_back(
        {circular_arc(corner + thickness * left_of(out), out, curvature_of(arc) / shrinkage, to),
         arc.is_approximate});
    raw.back().from = from;
  }
  const auto is_used_up = [](const Arc& arc) {
    return !(dot(arc.to - arc.from, tangent_at(arc, arc.from)) > 0);
  };
  raw.erase(std::remove_if(raw.begin(), raw.end(), is_used_up), raw.end());
  return raw;
}

/// A point that was computed on another arc, put exactly on this one if that is level or upright.
Point2 aligned_with(const Arc& arc, Point2 point) {
  if (!arc.conic.is_line()) return point;
  return {arc.conic.z == 0 ? arc.conic.r0 : point.x, arc.conic.r == 0 ? arc.conic.z0 : point.y};
}

/// Follows the raw offset from `point` on its arc `current`, and turns onto the first later arc
/// that it crosses, up to the last, which is the axis. It stops early at an end that leads nowhere.
CircularArcs follow_offset(const IndexedArcs& raw, std::size_t current, Point2 point, double margin,
                           double longest_gap) {
  CircularArcs path;
  while (current + 1 < raw.arcs.size()) {
    const CircularArc& arc = raw.arcs[current];
    Point2 end = arc.to;
    std::size_t next = current;
    raw.bvh.for_overlapping(raw.boxes[current], [&](std::size_t later) {
      const auto at =
          later > current ? crossing_to_right(arc, raw.arcs[later], margin) : std::nullopt;
      if (!at || position_on(arc, *at) < position_on(arc, point) - margin) return;
      const double gain = position_on(arc, end) - position_on(arc, *at);
      if (gain > margin || (gain >= -2 * margin && later > next)) {
        end = aligned_with(raw.arcs[later], *at);
        next = later;
      }
    });
    if (norm(end - point) > margin) {
      path.push_back({arc.conic.is_line() ? line(point, end) : Arc{point, end, arc.conic},
                      arc.is_approximate});
      point = end;
    } else if (end.x == 0 && !path.empty()) {
      path.back().to.x = 0;
    }
    if (next == current && norm(raw.arcs[current + 1].from - end) > longest_gap) break;
    current = std::max(next, current + 1);
  }
  return path;
}

}  // namespace

Contour inward_offset(const Contour& outer, double thickness) {
  const Outline corners = corners_of(outer);
  const double margin = 100 * resolution(corners), gap = 4 * slight_turn * thickness + margin;
  const std::string glass = "glass " + to_text(thickness) + " mm thick ";
  const double error = std::max(offset_error * thickness, margin);
  const IndexedArcs wall(as_circular_arcs(outer, 0.25 * error), 0);
  const auto deep_enough = [&](Point2 point) {
    return wall.distance(point, thickness) >= (1 - 1e-9) * thickness - 2 * margin;
  };

  CircularArcs moved = raw_offset(wall.arcs, thickness);
  moved.push_back({line({0, corners.back().y}, {0, corners.front().y})});
  const IndexedArcs raw(std::move(moved), margin);

  CircularArcs inner;
  for (std::size_t i = 0; i + 1 < raw.arcs.size(); ++i) {
    const std::optional<Point2> start = crossing_to_right(raw.arcs.back(), raw.arcs[i], margin);
    if (!start || !deep_enough(*start)) continue;
    if (inner.empty()) {
      inner = follow_offset(raw, i, aligned_with(raw.arcs[i], *start), margin, gap);
    } else if (norm(*start - inner.front().from) > gap) {
      refuse_shape(glass + "divides the vacuum below z = " + to_text(start->y));
    }
  }
  const auto leaves_axis = [&](const Arc& arc) { return middle_of(arc).x > margin; };
  if (std::none_of(inner.begin(), inner.end(), leaves_axis) ||
      (inner.back().to.x == 0 && inner.back().to.y <= inner.front().from.y + margin)) {
    refuse_shape(glass + "leaves no vacuum on the axis");
  }
  const auto refuse_near = [&](Point2 at) {
    refuse_shape(glass + "does not fit near " + to_text(at));
  };
  if (inner.back().to.x != 0) refuse_near(inner.back().to);
  for (const Arc& arc : inner) {
    for (const Point2 point : {arc.to, middle_of(arc)}) {
      if (!deep_enough(point)) refuse_near(point);
    }
  }
  // Parts of the raw offset that were left out yet lie deep enough bound a second vacuum.
  const IndexedArcs kept(inner, 0);
  for (const Arc& arc : raw.arcs) {
    for (const Point2 point : {arc.to, middle_of(arc)}) {
      if (point.x > margin && kept.distance(point, thickness) > thickness / 4 &&
          deep_enough(point)) {
        refuse_shape(glass + "cuts off a part of the vacuum near " + to_text(point));
      }
    }
  }
  return sheet_profile(with_axial_conics(inner, 0.75 * error),
                       "the inner face of " + glass.substr(0, glass.size() - 1));
}

}  // namespace aktis

#include "io/gdml/solids/profiles.hpp"

#include <algorithm>
#include <map>

#include "geometry/shapes/tessellation/revolve.hpp"

namespace aktis::solids {
namespace {

/// The polygon's corners as indices of `points`, which has each place once. A corner that lies on
/// an edge is repeated in it.
std::vector<std::size_t> path_through_contacts(const Outline& corners, double margin,
                                               Outline& points) {
  std::vector<std::size_t> given;
  for (Point2 corner : corners) {
    if (corner.x <= margin) corner.x = 0;
    const auto known = std::find_if(points.begin(), points.end(),
                                    [&](Point2 point) { return norm(point - corner) <= margin; });
    given.push_back(known - points.begin());
    if (known == points.end()) points.push_back(corner);
  }
  std::vector<std::size_t> path;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::size_t from = given[i], to = given[(i + 1) % given.size()];
    if (from == to) continue;
    std::map<double, std::size_t> stops;
    for (std::size_t k = 0; k < points.size(); ++k) {
      if (k == to || distance_to_segment(points[k], points[from], points[to]) > margin) continue;
      stops.emplace(norm(points[k] - points[from]), k);
    }
    for (const auto& stop : stops) path.push_back(stop.second);
  }
  return path;
}

Outline without_straight_corners(const Outline& corners, double margin) {
  Outline loop;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Point2 before = loop.empty() ? corners.back() : loop.back();
    const bool is_last = i + 1 == corners.size() && !loop.empty();
    const Point2 after = is_last ? loop.front() : corners[(i + 1) % corners.size()];
    if (distance_to_segment(corners[i], before, after) > margin) loop.push_back(corners[i]);
  }
  return loop;
}

/// Parts the polygon wherever it meets itself, and drops what has no area.
std::vector<Outline> simple_loops(const Outline& corners) {
  const double margin = std::max(flush_distance, resolution(corners));
  Outline points;
  std::vector<std::size_t> path = path_through_contacts(corners, margin, points), open;
  if (!path.empty()) path.push_back(path.front());
  std::vector<Outline> loops;
  for (const std::size_t next : path) {
    const auto seen = std::find(open.begin(), open.end(), next);
    Outline loop;
    for (auto index = seen; index != open.end(); ++index) loop.push_back(points[*index]);
    loop = without_straight_corners(loop, margin);
    if (loop.size() >= 3) loops.push_back(std::move(loop));
    open.erase(seen, open.end());
    open.push_back(next);
  }
  return loops;
}

CsgNode within_wall(Contour wall, const AngleRange& angles) {
  const Point2 top{0, wall.back().to.y}, bottom{0, wall.front().from.y};
  wall.push_back(line(top, bottom));
  return {Revolved{{closed(wall)}, angles}};
}

}  // namespace

Contour closed(const Contour& arcs) {
  Contour contour;
  for (std::size_t i = 0; i < arcs.size(); ++i) {
    contour.push_back(arcs[i]);
    for (const Arc& gap : polyline({arcs[i].to, arcs[(i + 1) % arcs.size()].from})) {
      contour.push_back(gap);
    }
  }
  return contour;
}

CsgNode between_walls(const Contour& inner, const Contour& outer, const AngleRange& angles) {
  const double low = outer.front().from.x - inner.front().from.x;
  const double high = outer.back().to.x - inner.back().to.x;
  if (std::min(low, high) < 0 || std::max(low, high) <= flush_distance) {
    return {Boolean{Operation::subtract, {within_wall(outer, angles), within_wall(inner, angles)}}};
  }
  Contour both = outer;
  for (const Arc& arc : reversed(inner)) both.push_back(arc);
  return {Revolved{{closed(both)}, angles}};
}

CsgNode swept_polygon(const Outline& corners, const AngleRange& angles, int sides) {
  require_within_limits(corners, "its profile");
  Boolean parts, solid{Operation::subtract, {CsgNode{}}};
  for (Outline& loop : simple_loops(corners)) {
    const bool is_hole = signed_area(loop) < 0;
    if (is_hole) std::reverse(loop.begin(), loop.end());
    AngularGrid grid;
    grid.angles = angles;
    grid.sides = sides;
    (is_hole ? solid : parts)
        .operands.push_back(sides > 0 ? CsgNode{sweep_solid(loop, grid)}
                                      : CsgNode{Revolved{{polygon(loop)}, angles}});
  }
  solid.operands[0] = parts.operands.size() == 1 ? parts.operands[0] : CsgNode{parts};
  return solid.operands.size() == 1 ? solid.operands[0] : CsgNode{solid};
}

}  // namespace aktis::solids

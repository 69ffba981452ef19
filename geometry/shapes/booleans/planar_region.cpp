#include "geometry/shapes/booleans/planar_region.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

using Corners = std::vector<std::uint32_t>;
using Windings = std::array<int, 2>;  ///< one for each operand

/// The edges of two regions, cut into pieces that meet only at their ends.
class Arrangement {
 public:
  Arrangement(const Region& first, const Region& second, double margin) : margin_(margin) {
    add_edges(first, 0);
    add_edges(second, 1);
    add_crossings();
    for (const Edge& edge : edges_) cut(edge);
  }

  const Outline& points() const { return points_; }

  /// The edges of the result, as a map from each point to the next, with the result on their left.
  std::multimap<std::uint32_t, std::uint32_t> boundary(Operation operation) const {
    const auto is_inside = [&](const Windings& w) {
      if (operation == Operation::unite) return w[0] != 0 || w[1] != 0;
      return w[0] != 0 && (w[1] != 0) == (operation == Operation::intersect);
    };
    std::multimap<std::uint32_t, std::uint32_t> result;
    for (const auto& [ends, step] : pieces_) {
      const Windings right = right_of(ends), left{right[0] + step[0], right[1] + step[1]};
      if (is_inside(left) == is_inside(right)) continue;
      result.insert(is_inside(left) ? ends : Ends{ends.second, ends.first});
    }
    return result;
  }

 private:
  using Ends = std::pair<std::uint32_t, std::uint32_t>;

  struct Edge {
    std::uint32_t from, to;
    int operand;
  };

  std::uint32_t index_of(Point2 point) {
    for (auto entry = by_x_.lower_bound(point.x - margin_);
         entry != by_x_.end() && entry->first <= point.x + margin_; ++entry) {
      if (norm(points_[entry->second] - point) <= margin_) return entry->second;
    }
    by_x_.emplace(point.x, points_.size());
    points_.push_back(point);
    return points_.size() - 1;
  }

  void add_edges(const Region& region, int operand) {
    for (const Outline& loop : region) {
      for (std::size_t i = 0; i < loop.size(); ++i) {
        const Edge edge{index_of(loop[i]), index_of(loop[(i + 1) % loop.size()]), operand};
        if (edge.from != edge.to) edges_.push_back(edge);
      }
    }
  }

  void add_crossings() {
    for (std::size_t j = 0; j < edges_.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        const Point2 a = points_[edges_[i].from], b = points_[edges_[i].to];
        const Point2 c = points_[edges_[j].from], d = points_[edges_[j].to];
        const std::optional<double> along = crossing(a, b, c, d);
        if (!along) continue;
        const double end_gap =
            std::min({distance_to_segment(a, c, d), distance_to_segment(b, c, d),
                      distance_to_segment(c, a, b), distance_to_segment(d, a, b)});
        if (end_gap <= margin_) continue;  // they meet at that end
        const Point2 point = a + *along * (b - a);
        index_of({c.x == d.x ? c.x : point.x, c.y == d.y ? c.y : point.y});
      }
    }
  }

  void cut(const Edge& edge) {
    const Point2 a = points_[edge.from], b = points_[edge.to];
    std::vector<std::pair<double, std::uint32_t>> stops{{HUGE_VAL, edge.to}};
    const auto last = by_x_.upper_bound(std::max(a.x, b.x) + margin_);
    for (auto entry = by_x_.lower_bound(std::min(a.x, b.x) - margin_); entry != last; ++entry) {
      const std::uint32_t i = entry->second;
      if (i == edge.from || i == edge.to || distance_to_segment(points_[i], a, b) > margin_)
        continue;
      stops.emplace_back(dot(points_[i] - a, b - a), i);
    }
    std::sort(stops.begin(), stops.end());
    std::uint32_t from = edge.from;
    for (const auto& [along, to] : stops) {
      pieces_[{std::min(from, to), std::max(from, to)}][edge.operand] += from < to ? 1 : -1;
      from = to;
    }
  }

  /// The winding numbers on the right of a piece, from a ray that leaves its middle at a right
  /// angle.
  Windings right_of(const Ends& piece) const {
    const Point2 along = points_[piece.second] - points_[piece.first];
    const Point2 middle = points_[piece.first] + 0.5 * along;
    Windings sum{};
    for (const auto& [ends, step] : pieces_) {
      const Point2 a = points_[ends.first] - middle, b = points_[ends.second] - middle;
      const bool ends_ahead = dot(b, along) > 0;
      if (ends == piece || (dot(a, along) > 0) == ends_ahead) continue;
      if ((cross(a, b) > 0) != ends_ahead) continue;
      for (const int operand : {0, 1}) sum[operand] += ends_ahead ? step[operand] : -step[operand];
    }
    return sum;
  }

  double margin_;
  Outline points_;
  std::multimap<double, std::uint32_t> by_x_;
  std::vector<Edge> edges_;
  std::map<Ends, Windings> pieces_;  // how much more each winds on the left than on the right
};

/// Follows the edges, and closes a loop whenever it meets its own path.
std::vector<Corners> trace_loops(std::multimap<std::uint32_t, std::uint32_t> edges,
                                 const Outline& points) {
  std::vector<Corners> loops;
  Corners path;
  while (!edges.empty()) {
    if (path.size() < 2) path = {edges.begin()->first};
    const auto edge = edges.find(path.back());
    if (edge == edges.end()) {
      refuse_shape("the outline has detail too fine to resolve at " + to_text(points[path.back()]));
    }
    const auto seen = std::find(path.begin(), path.end(), edge->second);
    if (seen == path.end()) {
      path.push_back(edge->second);
    } else {
      loops.emplace_back(seen, path.end());
      path.erase(seen + 1, path.end());
    }
    edges.erase(edge);
  }
  return loops;
}

Outline without_straight_corners(const Corners& corners, const Outline& points, double margin) {
  Outline loop;
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const Point2 before = loop.empty() ? points[corners.back()] : loop.back();
    const bool is_last = i + 1 == corners.size() && !loop.empty();
    const Point2 after = is_last ? loop.front() : points[corners[(i + 1) % corners.size()]];
    const Point2 point = points[corners[i]];
    if (distance_to_segment(point, before, after) > margin) loop.push_back(point);
  }
  return loop;
}

/// Whether the line between two corners meets an edge that ends at neither.
bool is_blocked(std::uint32_t from, std::uint32_t to, const std::vector<Corners>& loops,
                const Outline& points) {
  for (const Corners& loop : loops) {
    for (std::size_t i = 0; i < loop.size(); ++i) {
      const std::uint32_t a = loop[i], b = loop[(i + 1) % loop.size()];
      if (a == from || a == to || b == from || b == to) continue;
      if (crossing(points[from], points[to], points[a], points[b])) return true;
    }
  }
  return false;
}

/// Makes one of the holes part of the polygon around it, by the shortest line between the two.
void join_a_hole(std::vector<Corners>& polygons, std::vector<Corners>& holes,
                 const Outline& points) {
  std::vector<std::tuple<double, std::size_t, std::size_t, std::size_t, std::size_t>> lines;
  for (std::size_t p = 0; p < polygons.size(); ++p) {
    for (std::size_t i = 0; i < polygons[p].size(); ++i) {
      if (std::count(polygons[p].begin(), polygons[p].end(), polygons[p][i]) > 1) continue;
      for (std::size_t h = 0; h < holes.size(); ++h) {
        for (std::size_t k = 0; k < holes[h].size(); ++k) {
          lines.emplace_back(norm(points[polygons[p][i]] - points[holes[h][k]]), p, i, h, k);
        }
      }
    }
  }
  std::sort(lines.begin(), lines.end());
  for (const auto& [length, p, i, h, k] : lines) {
    const std::uint32_t from = polygons[p][i], to = holes[h][k];
    if (is_blocked(from, to, polygons, points) || is_blocked(from, to, holes, points)) continue;
    Corners detour = holes[h];
    std::rotate(detour.begin(), detour.begin() + static_cast<std::ptrdiff_t>(k), detour.end());
    detour.insert(detour.end(), {to, from});
    polygons[p].insert(polygons[p].begin() + static_cast<std::ptrdiff_t>(i + 1), detour.begin(),
                       detour.end());
    holes.erase(holes.begin() + static_cast<std::ptrdiff_t>(h));
    return;
  }
  refuse_shape("the outline cannot be meshed around its hole at " + to_text(points[holes[0][0]]));
}

}  // namespace

Region combine(const Region& first, Operation operation, const Region& second, double margin) {
  const Arrangement arrangement(first, second, margin);
  Region result;
  for (const Corners& corners :
       trace_loops(arrangement.boundary(operation), arrangement.points())) {
    Outline loop = without_straight_corners(corners, arrangement.points(), margin);
    if (loop.size() >= 3) result.push_back(std::move(loop));
  }
  return result;
}

Outline all_corners(const Region& region) {
  Outline points;
  for (const Outline& loop : region) points.insert(points.end(), loop.begin(), loop.end());
  return points;
}

std::vector<TriangleIndices> cover(const Region& region) {
  const Outline points = all_corners(region);
  std::vector<Corners> polygons, holes;
  std::uint32_t first = 0;
  for (const Outline& loop : region) {
    Corners& corners = (signed_area(loop) > 0 ? polygons : holes).emplace_back(loop.size());
    std::iota(corners.begin(), corners.end(), first);
    first += loop.size();
  }
  while (!holes.empty()) join_a_hole(polygons, holes, points);
  std::vector<TriangleIndices> triangles;
  for (const Corners& polygon : polygons) {
    const std::vector<TriangleIndices> part = triangulate(points, polygon);
    triangles.insert(triangles.end(), part.begin(), part.end());
  }
  return triangles;
}

}  // namespace aktis

#include "geometry/shapes/tessellation/revolve.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/math/transform.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

/// Angles closer than this, in degrees, are the same angle.
constexpr double angle_resolution = 1e-6;

Point2 unit_at(double degrees) {
  const auto [sin, cos] = sincos_degrees(degrees);
  return {cos, sin};
}

/// The direction of grid angle k. It has the same bits for every k that names the same direction.
Point2 grid_direction(int k, int segments) {
  return unit_at(360.0 * ((k % segments + segments) % segments) / segments);
}

Point2 end_direction(double degrees, const AngularGrid& grid) {
  const double step = 360.0 / grid.segments;
  const double nearest = std::round(degrees / step);
  if (std::abs(degrees - nearest * step) < angle_resolution / 4) {
    return grid_direction(static_cast<int>(nearest), grid.segments);
  }
  return unit_at(degrees);
}

bool is_full_turn(const AngleRange& angles) { return angles.sweep >= 360 - angle_resolution; }

/// Where a profile point of radius 1 goes in x and y, in order.
Outline directions(const AngularGrid& grid) {
  const auto [start, sweep] = grid.angles;
  if (!std::isfinite(start)) refuse_shape("the start angle must be finite");
  if (!(sweep >= angle_resolution && sweep <= 360)) {
    refuse_shape("the sweep angle must be from " + to_text(angle_resolution) +
                 " to 360 degrees, not " + to_text(sweep));
  }
  Outline result;
  if (grid.sides > 0) {
    for (int k = 0; k < grid.sides + (is_full_turn(grid.angles) ? 0 : 1); ++k) {
      result.push_back(unit_at(start + sweep * k / grid.sides));
    }
    return result;
  }
  if (is_full_turn(grid.angles)) {
    for (int k = 0; k < grid.segments; ++k) result.push_back(grid_direction(k, grid.segments));
    return result;
  }
  const double first = std::fmod(start, 360.0), last = first + sweep;
  const double step = 360.0 / grid.segments;
  result.push_back(end_direction(first, grid));
  for (int k = static_cast<int>(std::ceil((first + angle_resolution / 2) / step));
       k * step < last - angle_resolution / 2; ++k) {
    result.push_back(grid_direction(k, grid.segments));
  }
  result.push_back(end_direction(last, grid));
  return result;
}

/// Builds a mesh from rings of vertices, one for each profile point; a ring on the axis is a point.
class Sweeper {
 public:
  Sweeper(const Outline& points, const AngularGrid& grid)
      : points_(points),
        directions_(directions(grid)),
        steps_(directions_.size() - (is_full_turn(grid.angles) ? 0 : 1)),
        rings_(points.size(), no_ring) {
    if (2 * points.size() * directions_.size() > limits::shape_triangles) {
      refuse_shape(fmt::format("the shape needs more than {} triangles", limits::shape_triangles));
    }
    double radius = 0;
    for (const Point2 point : points) radius = std::max(radius, point.x);
    if (grid.sides == 0) mesh_.facet_error = sagitta(radius, grid.segments);
  }

  /// The surface that the edge from point a to point b sweeps.
  void add_band(std::size_t a, std::size_t b) {
    if (on_axis(a) != on_axis(b) && points_[a].y == points_[b].y) {
      add_disc(on_axis(a) ? a : b, on_axis(a) ? b : a, on_axis(b));
      return;
    }
    for (std::size_t k = 0; k < steps_; ++k) {
      if (!on_axis(a)) mesh_.triangles.push_back({at(a, k), at(a, k + 1), at(b, k + 1)});
      if (!on_axis(b)) mesh_.triangles.push_back({at(a, k), at(b, k + 1), at(b, k)});
    }
  }

  /// The flat faces at the two ends of a sector.
  void add_ends(const std::vector<TriangleIndices>& cover) {
    for (const auto& [a, b, c] : cover) {
      mesh_.triangles.push_back({at(a, 0), at(b, 0), at(c, 0)});
      mesh_.triangles.push_back({at(c, steps_), at(b, steps_), at(a, steps_)});
    }
  }

  Mesh take() { return std::move(mesh_); }

 private:
  static constexpr std::uint32_t no_ring = ~0U;

  bool on_axis(std::size_t point) const { return points_[point].x == 0; }

  /// A flat face that reaches the axis. A fan's long triangles are slow to trace, and far slower
  /// to cut where two fans lie on each other, so the rim is halved again and again instead.
  void add_disc(std::size_t centre, std::size_t rim, bool faces_up) {
    const auto add = [&](const TriangleIndices& t) {
      mesh_.triangles.push_back(faces_up ? t : TriangleIndices{t[2], t[1], t[0]});
    };
    const bool is_whole = steps_ == directions_.size();
    // Each part spans less than 180 degrees.
    const std::size_t parts = is_whole ? 3 : std::min<std::size_t>(6, steps_);
    std::vector<std::pair<std::size_t, std::size_t>> arcs;
    arcs.reserve(parts);
    for (std::size_t i = 0; i < parts; ++i) {
      arcs.emplace_back(steps_ * i / parts, steps_ * (i + 1) / parts);
    }
    if (is_whole) {
      add({at(rim, arcs[0].first), at(rim, arcs[1].first), at(rim, arcs[2].first)});
    } else {
      for (const auto& [from, to] : arcs) add({at(centre, 0), at(rim, from), at(rim, to)});
    }
    while (!arcs.empty()) {
      const auto [from, to] = arcs.back();
      arcs.pop_back();
      if (to - from < 2) continue;
      const std::size_t middle = (from + to) / 2;
      add({at(rim, from), at(rim, middle), at(rim, to)});
      arcs.insert(arcs.end(), {{from, middle}, {middle, to}});
    }
  }

  /// The vertex of a point at step k. Rings are made on first use, so that no vertex is unused.
  std::uint32_t at(std::size_t point, std::size_t k) {
    if (rings_[point] == no_ring) add_ring(point);
    return rings_[point] + (on_axis(point) ? 0 : k % directions_.size());
  }

  void add_ring(std::size_t point) {
    rings_[point] = mesh_.vertices.size();
    const auto [r, z] = points_[point];
    if (on_axis(point)) {
      mesh_.vertices.push_back({0, 0, z});
      return;
    }
    for (const auto [x, y] : directions_) mesh_.vertices.push_back({r * x, r * y, z});
  }

  const Outline& points_;
  Outline directions_;
  std::size_t steps_;
  std::vector<std::uint32_t> rings_;  // the first vertex of the ring of each point
  Mesh mesh_;
};

}  // namespace

Mesh sweep_solid(const Outline& polygon, const AngularGrid& grid) {
  Sweeper sweeper(polygon, grid);
  for (std::size_t i = 0; i < polygon.size(); ++i) sweeper.add_band(i, (i + 1) % polygon.size());
  if (!is_full_turn(grid.angles)) sweeper.add_ends(triangulate(polygon));
  return sweeper.take();
}

}  // namespace aktis

#include "io/gdml/solids/loft.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "geometry/bvh/bounds.hpp"
#include "geometry/mesh/edges.hpp"
#include "geometry/mesh/repair.hpp"
#include "geometry/shapes/csg/csg.hpp"

namespace aktis::solids {
namespace {

/// Sorts the vertices, and merges those of one height that only rounding keeps apart.
void merge_vertices(Mesh& mesh) {
  const double margin = 1e-13 * bounds_of(mesh.vertices).extent();
  const std::vector<Vec3d> old = std::move(mesh.vertices);
  std::vector<std::uint32_t> order(old.size()), renumbered(old.size());
  std::iota(order.begin(), order.end(), 0U);
  std::sort(order.begin(), order.end(), [&](std::uint32_t a, std::uint32_t b) {
    return std::tie(old[a].z, old[a].y, old[a].x) < std::tie(old[b].z, old[b].y, old[b].x);
  });
  std::vector<Vec3d>& kept = mesh.vertices = {};
  for (const std::uint32_t index : order) {
    const Vec3d& vertex = old[index];
    renumbered[index] = kept.size();
    for (std::size_t i = kept.size(); i > 0; --i) {
      const Vec3d gap = vertex - kept[i - 1];
      if (gap.z != 0 || gap.y > margin) break;
      if (std::abs(gap.x) <= margin) renumbered[index] = i - 1;
    }
    if (renumbered[index] == kept.size()) kept.push_back(vertex);
  }
  for (TriangleIndices& t : mesh.triangles)
    t = {renumbered[t[0]], renumbered[t[1]], renumbered[t[2]]};
}

/// Removes the faces that corners in one place have left without area, or back to back. The rest
/// come out sorted, an order that the hashes in light maps depend on.
void drop_flat_faces(Mesh& mesh) {
  merge_vertices(mesh);
  std::map<TriangleIndices, int> balance;
  for (TriangleIndices t : mesh.triangles) {
    if (repeats_vertex(t)) continue;
    std::rotate(t.begin(), std::min_element(t.begin(), t.end()), t.end());
    balance[{t[0], std::min(t[1], t[2]), std::max(t[1], t[2])}] += t[1] < t[2] ? 1 : -1;
  }
  mesh.triangles.clear();
  for (const auto& [t, count] : balance) {
    if (count != 0) mesh.triangles.push_back(count > 0 ? t : TriangleIndices{t[0], t[2], t[1]});
  }
  drop_degenerate_triangles(mesh);
}

struct Loft {
  LoftSurface surface;
  std::array<int, 4> columns{};
  int slices = 1;
};

/// How fast a side's normal turns at most, in radians for a whole step of u (as x) and of v (as y).
Point2 turning_rates(const LoftSurface& surface, int side) {
  constexpr int cells = 8;
  const auto normal = [&](int i, int j) {
    const auto at = [&](double u, double v) { return surface(side, u / cells, v / cells); };
    return cross(at(i + 1, j + 1) - at(i, j), at(i, j + 1) - at(i + 1, j));
  };
  const auto rate = [](const Vec3d& a, const Vec3d& b) {
    return cells * std::atan2(norm(cross(a, b)), std::abs(dot(a, b)));
  };
  Point2 most;
  for (int i = 0; i < cells; ++i) {
    for (int j = 1; j < cells; ++j) {
      most.x = std::max(most.x, rate(normal(j - 1, i), normal(j, i)));
      most.y = std::max(most.y, rate(normal(i, j - 1), normal(i, j)));
    }
  }
  return most;
}

/// The angle by which neighbouring cells should turn. Light that a solid guides is reflected more
/// often the more slender that is, and the errors of the normals add up.
double wanted_turn(const LoftSurface& surface, int segments) {
  const auto width = [&](int side) {
    return norm(surface(side, 0.5, 0.5) - surface(side + 2, 0.5, 0.5));
  };
  const double length = surface(0, 0, 1).z - surface(0, 0, 0).z;
  const double refinement = std::clamp(length / std::min(width(0), width(1)) / 3, 2.0, 32.0);
  constexpr double least_turn = 5e-4;
  return std::max(least_turn, 2 * pi / segments / refinement);
}

Loft divided(const LoftSurface& surface, int segments) {
  std::array<Point2, 4> rates;
  for (int side = 0; side < 4; ++side) rates[side] = turning_rates(surface, side);
  const double most_cells = std::min(2.0 * segments * segments, limits::shape_triangles / 8.0);
  Loft loft{surface};
  double turn = wanted_turn(surface, segments);
  for (;; turn *= 1.02) {
    const auto steps = [&](double rate) { return 1 + static_cast<int>(rate / turn); };
    loft.slices = std::min(segments / 24 + 1, 64);
    for (int side = 0; side < 4; ++side) {
      // Opposite sides meet where an end is a line, so they need the same columns.
      loft.columns[side] = steps(std::max(rates[side].x, rates[side ^ 2].x));
      loft.slices = std::max(loft.slices, steps(rates[side].y));
    }
    if (2.0 * (loft.columns[0] + loft.columns[1]) * loft.slices <= most_cells) return loft;
  }
}

class LoftMesher {
 public:
  explicit LoftMesher(const Loft& loft)
      : loft_(loft),
        ring_(static_cast<std::uint32_t>(
            std::accumulate(loft.columns.begin(), loft.columns.end(), 0))) {
    for (int slice = 0; slice <= loft.slices; ++slice) {
      for (int side = 0; side < 4; ++side) {
        for (int i = 0; i < loft.columns[side]; ++i) {
          mesh_.vertices.push_back(point(side, {1.0 * i, 1.0 * slice}));
        }
      }
    }
  }

  Mesh run() {
    for (int slice = 0; slice < loft_.slices; ++slice) {
      std::uint32_t place = 0;
      for (int side = 0; side < 4; ++side) {
        for (int i = 0; i < loft_.columns[side]; ++i) add_cell(side, i, slice, place++);
      }
    }
    add_end(0, false);
    add_end(loft_.slices * ring_, true);
    drop_flat_faces(mesh_);
    return std::move(mesh_);
  }

 private:
  Vec3d point(int side, Point2 in_cells) const {
    return loft_.surface(side, in_cells.x / loft_.columns[side], in_cells.y / loft_.slices);
  }

  /// Four triangles about the middle; two would lean one way, and bias the volume.
  void add_cell(int side, int column, int slice, std::uint32_t place) {
    const std::uint32_t low = slice * ring_, next = (place + 1) % ring_;
    const std::array<std::uint32_t, 4> corners{low + place, low + next, low + ring_ + next,
                                               low + ring_ + place};
    const std::array<Point2, 4> offsets{{{-0.5, -0.5}, {0.5, -0.5}, {0.5, 0.5}, {-0.5, 0.5}}};
    const Point2 middle{column + 0.5, slice + 0.5};
    const auto centre = static_cast<std::uint32_t>(mesh_.vertices.size());
    mesh_.vertices.push_back(point(side, middle));
    for (int k = 0; k < 4; ++k) {
      mesh_.triangles.push_back({centre, corners[k], corners[(k + 1) % 4]});
      measure(side, middle, offsets[k], offsets[(k + 1) % 4]);
    }
  }

  /// Compares the last triangle with the surface at the middles of its edges. Within it, a
  /// quadratic is at most 4/3 as far off.
  void measure(int side, Point2 middle, Point2 first, Point2 second) {
    const auto [a, b, c] = mesh_.triangles.back();
    const std::vector<Vec3d>& v = mesh_.vertices;
    const Vec3d normal = cross(v[b] - v[a], v[c] - v[a]);
    if (!(norm(normal) > 1e-9 * dot(v[b] - v[a], v[b] - v[a]))) return;
    for (const Point2 offset : {first, second, first + second}) {
      const double gap = dot(normalized(normal), point(side, middle + 0.5 * offset) - v[a]);
      mesh_.facet_error = std::max(mesh_.facet_error, std::abs(gap) * 4 / 3);
    }
  }

  void add_end(std::uint32_t first, bool faces_up) {
    const auto add = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
      mesh_.triangles.push_back(
          {first + a, first + (faces_up ? b : c), first + (faces_up ? c : b)});
    };
    Outline ring;
    for (std::uint32_t i = 0; i < ring_; ++i) {
      ring.push_back({mesh_.vertices[first + i].x, mesh_.vertices[first + i].y});
    }
    const double margin = resolution(ring) / 10;
    std::vector<std::uint32_t> distinct;
    double length = 0;
    for (std::uint32_t i = 0; i < ring_; ++i) {
      const double step = norm(ring[(i + 1) % ring_] - ring[i]);
      if (step > margin) distinct.push_back(i);
      length += step;
    }
    if (signed_area(ring) > margin * length) {
      for (const auto& [a, b, c] : triangulate(ring, distinct)) add(a, b, c);
      return;
    }
    for (std::uint32_t i = 2; i < ring_; ++i) add(0, i - 1, i);  // a line or a point
  }

  Loft loft_;
  std::uint32_t ring_;
  Mesh mesh_;
};

bool is_twisted(const Corners& corners, int side) {
  const Vec3d bottom = corners[(side + 1) % 4] - corners[side];
  const Vec3d top = corners[4 + (side + 1) % 4] - corners[4 + side];
  return norm(cross(bottom, top)) > flush_distance * std::max(norm(bottom), norm(top));
}

}  // namespace

Mesh hexahedron(const Corners& corners) {
  Mesh mesh{{corners.begin(), corners.end()}, {{0, 2, 1}, {0, 3, 2}, {4, 5, 6}, {4, 6, 7}}};
  for (std::uint32_t i = 0; i < 4; ++i) {
    const std::uint32_t next = (i + 1) % 4;
    mesh.triangles.insert(mesh.triangles.end(), {{i, next, next + 4}, {i, next + 4, i + 4}});
  }
  drop_flat_faces(mesh);
  return mesh;
}

Mesh ruled_hexahedron(const Corners& corners, int segments) {
  bool twisted = false;
  for (int side = 0; side < 4; ++side) twisted = twisted || is_twisted(corners, side);
  if (!twisted) return hexahedron(corners);
  const auto surface = [&](int side, double u, double v) {
    const auto on_edge = [&](int first) {
      return corners[first + side] + u * (corners[first + (side + 1) % 4] - corners[first + side]);
    };
    return (1 - v) * on_edge(0) + v * on_edge(4);
  };
  return mesh_loft(surface, segments);
}

Mesh mesh_loft(const LoftSurface& surface, int segments) {
  return LoftMesher(divided(surface, segments)).run();
}

}  // namespace aktis::solids

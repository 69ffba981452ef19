// A convex polyhedron, made by cutting a box with planes.
#pragma once

#include <array>
#include <vector>

#include "backends/sources/volume/region_view.hpp"
#include "geometry/shapes/patch.hpp"

namespace aktis {

/// Each vertex lies on exactly three walls, so two vertices that share two walls make an edge.
class ConvexCell {
 public:
  using Corners = std::array<std::uint32_t, 4>;  ///< indices of vertices

  ConvexCell() = default;
  explicit ConvexCell(const Bounds& box);

  bool empty() const { return vertices_.empty(); }
  const std::vector<Vec3d>& vertices() const { return vertices_; }
  const std::vector<CellWall>& walls() const { return walls_; }
  /// Whether the index of a vertex still fits in a byte after another cut.
  bool can_be_cut() const { return vertices_.size() <= 128; }

  /// Its part within `side`, whose plane is first moved inwards until it passes no vertex within
  /// `rounding`.
  ConvexCell clipped(CellWall side, double rounding) const;

  /// The range of its points' dot products with a vector.
  Interval along(const Vec3d& direction) const;
  /// The mean of its vertices.
  Vec3d centre() const;
  /// The offset between the two vertices that lie farthest apart, or nearly so.
  Vec3d diameter() const;
  double volume() const;

  /// Triangles that fill its walls, each with the index of its wall as the fourth number.
  std::vector<Corners> triangles() const;
  /// Tetrahedra that fill it.
  std::vector<Corners> tetrahedra() const;
  double volume_of(const Corners& tetrahedron) const;

 private:
  using Walls = std::array<std::uint8_t, 3>;

  /// Whether the two vertices make an edge, whose walls it then sets.
  bool is_edge(std::size_t a, std::size_t b, Walls& shared) const;
  bool lies_on(std::size_t vertex, std::uint32_t wall) const;
  void drop_unused_walls();

  std::vector<Vec3d> vertices_;
  std::vector<Walls> vertex_walls_;
  std::vector<CellWall> walls_;
};

}  // namespace aktis

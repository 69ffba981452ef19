// A mesh as pairs of neighbouring triangles, with a BVH over them.
#pragma once

#include <optional>
#include <vector>

#include "geometry/bvh/bvh_builder.hpp"
#include "geometry/mesh/mesh.hpp"
#include "geometry/mesh/triangle.hpp"

namespace aktis {

/// Where a closed mesh touches or crosses itself, as a mesh of several bodies may.
struct SelfIntersections {
  std::optional<Vec3d> crossing;  ///< a point where an edge passes through a triangle
  bool doubled = false;           ///< two walls coincide, with two bodies on one side of them
  /// By triangle pair: it is a layer of a fold, where the surface doubles back on itself and still
  /// separates inside from outside. Empty if there is no fold.
  std::vector<bool> folded;
  /// By triangle pair: it coincides with another. Unless the mesh is `crossing` or `doubled`, the
  /// pairs beside coincident walls are flagged too. Empty if none coincide.
  std::vector<bool> touching;
};

class Facets {
 public:
  /// A triangle pair: the triangles (0, 1, 2) and (0, 2, 3) of these vertices. A single triangle
  /// repeats its last vertex.
  using Corners = std::array<std::uint32_t, 4>;

  /// `flip` reverses the winding of every triangle.
  Facets(const Mesh& mesh, bool flip, const BvhBuilder& builder = {});

  /// The number of triangle pairs.
  std::uint32_t size() const { return static_cast<std::uint32_t>(triangle_pairs_.size()); }
  const BinaryBvh& bvh() const { return bvh_; }
  const Corners& vertex_indices(std::uint32_t pair) const { return triangle_pairs_[pair]; }

  const Vec3d& corner(std::uint32_t pair, int i) const {
    return vertices_[triangle_pairs_[pair][i]];
  }
  int triangle_count(std::uint32_t pair) const {
    return triangle_pairs_[pair][2] == triangle_pairs_[pair][3] ? 1 : 2;
  }
  Triangle triangle(std::uint32_t pair, int half = 0) const {
    return {{corner(pair, 0), corner(pair, 1 + half), corner(pair, 2 + half)}};
  }
  /// The largest triangle pair of each connected component.
  const std::vector<std::uint32_t>& components() const { return components_; }

  /// Calls `visit(pair, triangle)` for each triangle of the leaves that BinaryBvh::search reaches.
  template <class Enter, class Visit>
  void search(const Enter& enter, const Visit& visit) const {
    bvh_.search(enter, [&](std::uint32_t pair) {
      for (int half = 0; half < triangle_count(pair); ++half) visit(pair, triangle(pair, half));
    });
  }

  /// The distance to the nearest triangle, or `limit` if that is less.
  double distance(const Vec3d& point, double limit) const;
  /// The winding number of a closed mesh about a point that is not on it.
  int winding(const Vec3d& point) const;
  SelfIntersections self_intersections(double margin) const;

 private:
  struct CoincidentPairs {
    std::uint32_t first, second;
    Vec3d point, normal;  ///< a point on both, and the unit normal of the first
    bool same_facing;
  };

  Bounds bounds(std::uint32_t pair) const;
  std::optional<Vec3d> edge_through(std::uint32_t edges, std::uint32_t faces, double margin) const;
  void classify_coincident(const std::vector<CoincidentPairs>& all, double margin,
                           SelfIntersections& result) const;

  std::vector<Vec3d> vertices_;
  std::vector<Corners> triangle_pairs_;
  std::vector<std::uint32_t> components_;
  BinaryBvh bvh_;
};

}  // namespace aktis

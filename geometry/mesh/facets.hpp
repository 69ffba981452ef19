// A mesh as pairs of neighbouring triangles, with a tree over them.
#pragma once

#include <optional>
#include <vector>

#include "geometry/bvh/bvh_builder.hpp"
#include "geometry/mesh/mesh.hpp"
#include "geometry/mesh/triangle.hpp"

namespace aktis {

/// Where a closed mesh meets itself, as one of several bodies does.
struct SelfIntersections {
  std::optional<Vec3d> crossing;  ///< a point where an edge passes through a triangle
  bool doubled = false;           ///< two walls coincide, with two bodies on one side of them
  /// By quad: it is a layer of a pleat, where the surface folds back and forth on itself and still
  /// parts inside from outside. Empty if there is none.
  std::vector<bool> folded;
  /// By quad: it is on walls that coincide or, in an untangled mesh, beside any but a pleat's.
  /// Empty if none do.
  std::vector<bool> touching;
};

class Facets {
 public:
  /// The triangles (0, 1, 2) and (0, 2, 3) of its vertices; only the first if the last two are one.
  using Corners = std::array<std::uint32_t, 4>;

  /// `flip` turns every triangle over.
  Facets(const Mesh& mesh, bool flip, const BvhBuilder& trees = {});

  std::uint32_t size() const { return static_cast<std::uint32_t>(triangle_pairs_.size()); }
  const BinaryBvh& bvh() const { return tree_; }
  const Vec3d& corner(std::uint32_t pair, int i) const {
    return vertices_[triangle_pairs_[pair][i]];
  }
  int triangle_count(std::uint32_t pair) const {
    return triangle_pairs_[pair][2] == triangle_pairs_[pair][3] ? 1 : 2;
  }
  Triangle triangle(std::uint32_t pair, int half = 0) const {
    return {{corner(pair, 0), corner(pair, 1 + half), corner(pair, 2 + half)}};
  }
  /// The largest quad of each connected piece.
  const std::vector<std::uint32_t>& components() const { return pieces_; }

  /// To the nearest triangle, or `limit` if that is less.
  double distance(const Vec3d& point, double limit) const;
  /// For a closed mesh: how many times it wraps a point that is not on it.
  int winding(const Vec3d& point) const;
  SelfIntersections self_intersections(double margin) const;

 private:
  /// Two quads that coincide.
  struct Layers {
    std::uint32_t first, second;
    Vec3d point, normal;  ///< a point of both; the first's unit normal
    bool alike;           ///< they face the same way
  };

  Bounds bounds(std::uint32_t pair) const;
  void find_pieces();
  std::optional<Vec3d> edge_through(std::uint32_t edges, std::uint32_t faces, double margin) const;
  void sort_layers(const std::vector<Layers>& all, double margin, SelfIntersections& result) const;

  std::vector<Vec3d> vertices_;
  std::vector<Corners> triangle_pairs_;
  std::vector<std::uint32_t> pieces_;
  BinaryBvh tree_;
};

}  // namespace aktis

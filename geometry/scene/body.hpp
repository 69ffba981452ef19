// A shape, prepared for the geometric queries of set-up. All of them are in the shape's own frame.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "geometry/mesh/facets.hpp"
#include "geometry/navigation/geometry_view.hpp"
#include "geometry/shapes/faces/boundary.hpp"
#include "geometry/shapes/solid_face.hpp"

namespace aktis {

enum class Side { outside, on, inside };

struct SurfacePoint {
  Vec3d position, normal;
};

class Body {
 public:
  /// `shape` must outlive it. A primitive or a CSG solid gets a proxy mesh with `segments` to a
  /// circle.
  Body(const Shape& shape, int segments, const BvhBuilder& builder);

  const Shape& shape() const { return *shape_; }
  const std::optional<Primitive>& primitive() const { return primitive_; }
  /// The faces of a primitive; empty for a mesh.
  const std::vector<SolidFace>& faces() const;
  bool is_csg() const { return std::holds_alternative<CsgSolid>(*shape_); }
  bool is_mesh() const { return std::holds_alternative<Mesh>(*shape_); }

  /// The faces of a CSG solid, or those of a primitive as one; none for a mesh.
  const Boundary& boundary() const;

  /// The leaves of its bottom-level BVH: a mesh's triangle pairs, or a CSG solid's faces. A
  /// primitive has none.
  const BinaryBvh& leaves() const;

  /// A curved face has no triangles.
  int triangle_count(std::uint32_t leaf) const {
    return is_csg() ? boundary().faces[leaf].triangle_count() : facets_->triangle_count(leaf);
  }
  Triangle triangle(std::uint32_t leaf, int half) const {
    return is_csg() ? boundary().faces[leaf].triangle(half) : facets_->triangle(leaf, half);
  }

  /// The mesh, or else a proxy mesh, which is made when first asked for.
  const Facets& facets() const;
  const Bounds& bounds() const { return bounds_; }
  /// That of a CSG solid with curved faces is an estimate.
  double volume() const;
  /// A closed mesh that was wound inwards; its facets are turned over.
  bool flipped() const { return flipped_; }
  /// Whether the shape is closed, and divides space cleanly into an inside and an outside.
  bool encloses() const { return encloses_; }
  const std::optional<Vec3d>& self_crossing() const { return self_.crossing; }
  /// A closed mesh of bodies that overlap or lie in each other. It stands for their union.
  bool has_overlapping_bodies() const { return overlapping_bodies_; }
  /// For each leaf, whether it is on or beside a wall between two bodies of the mesh.
  /// Empty if there is no such wall.
  const std::vector<bool>& inner_walls() const { return self_.touching; }
  bool has_bodies() const { return overlapping_bodies_ || !inner_walls().empty(); }
  bool has_folds() const { return !self_.folded.empty(); }
  /// True for a point of the mesh that has the solid on both sides.
  bool is_interior_point(const Vec3d& point) const;
  /// The distance within which two walls of the mesh coincide.
  double self_tolerance() const { return 8 * rounding_ + 1e-9 * bounds_.extent(); }
  /// The distance within which walls of the mesh make one interface. A fold has several layers,
  /// each within self_tolerance() of the next.
  double wall_tolerance() const { return (has_folds() ? 4 : 1) * self_tolerance(); }
  /// For nesting, a plane of wires is its slab, but holds no daughters.
  bool is_wires() const { return primitive_ && primitive_->holds<Wires::Prepared>(); }
  bool is_curved_primitive() const;

  /// How far a mesh's surface may lie from where the user meant it, through storage and meshing.
  double rounding() const { return rounding_; }
  double facet_error() const { return facet_error_; }
  /// How far facets() may lie from the surface.
  double proxy_error() const;

  /// At most the distance to the surface, and at most `limit`.
  double distance(const Vec3d& point, double limit) const;
  Side side(const Vec3d& point, double tolerance) const;
  /// True only if no point of the surface lies in `box`, which `to_body` places.
  bool clear_of(const Bounds& box, const Transform& to_body) const;

  /// The middle of the first triangle of a pair of facets(), on the true surface.
  SurfacePoint point_on(std::uint32_t pair) const;

  SurfacePoint any_point() const;
  std::size_t components() const { return primitive_ ? 1 : component_points_.size(); }
  /// At least one point on each connected component. Those outside `reach` may be left out.
  std::vector<Vec3d> component_points(const Bounds& reach) const;
  /// Moves a point near a curved surface onto it.
  Vec3d project(Vec3d point) const;

 private:
  void prepare(const Mesh& mesh, const BvhBuilder& builder);
  void prepare(const CsgSolid& solid);
  int winding(const Vec3d& point) const;
  double depth(const Vec3d& point) const;

  const Shape* shape_;
  int segments_;
  std::optional<Primitive> primitive_;
  mutable std::unique_ptr<Facets> facets_;
  mutable double proxy_error_ = 0;
  mutable std::vector<SolidFace> faces_;
  Bounds bounds_;
  mutable std::optional<CsgSolid> csg_;
  mutable std::optional<double> volume_;
  double rounding_ = 0, facet_error_ = 0;
  bool flipped_ = false, encloses_ = true, overlapping_bodies_ = false;
  SelfIntersections self_;
  std::vector<SurfacePoint> component_points_;
  BinaryBvh component_bvh_;
};

}  // namespace aktis

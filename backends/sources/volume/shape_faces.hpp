// The faces of a shape, as a tree of oriented boxes in the shape's frame. Nodes are made when first
// asked for.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "geometry/scene/body.hpp"

namespace aktis {

/// One face, or a box that stands for several.
struct FaceNode {
  enum class Kind : std::uint8_t {
    solids,  ///< a node of the BVH over a volume's solids
    faces,   ///< a node of the shape's BVH
    wires,   ///< a range of the wires in a plane
    opaque,  ///< faces that are not listed
    flat,    ///< this and `curved` have the index of their leaf
    curved,
  };

  Kind kind;
  std::uint32_t index;
  /// The corners of a flat face. For the others, a box: its centre, and three vectors from there to
  /// its sides.
  std::array<Vec3d, 4> points;

  static FaceNode of_box(Kind kind, std::uint32_t index, const Bounds& box);
  FaceNode transformed(const Transform& placement) const;

  bool has_children() const { return kind < Kind::opaque; }
  bool is_face() const { return kind > Kind::opaque; }
  /// Not a unit vector.
  Vec3d flat_normal() const { return cross(points[2] - points[0], points[3] - points[1]); }
};

class ShapeFaces {
 public:
  /// `body` must outlive it.
  explicit ShapeFaces(const Body& body);

  /// Null for a mesh, and for a shape whose faces are not listed.
  const Boundary* boundary() const { return solid_ ? &solid_->boundary() : nullptr; }
  FaceNode root() const;
  /// It reads only the kind and the index of the node.
  std::vector<FaceNode> children(const FaceNode& node);

 private:
  const BinaryBvh& bvh() const { return solid_ ? solid_->boundary().bvh : body_->leaves(); }
  std::vector<FaceNode> faces_of(std::uint32_t leaf) const;
  std::vector<FaceNode> halves_of_wires(const FaceNode& node) const;
  /// A box that is turned to the mean normal of the node's faces, if those are flat and lie alike.
  FaceNode fitted(std::uint32_t node) const;

  const Body* body_;
  std::optional<CsgSolid> solid_;
  std::unordered_map<std::uint32_t, FaceNode> fitted_;
};

}  // namespace aktis

// The boundary of a CSG solid: its faces on exact surfaces, and the queries that set-up makes of
// them. All is in the solid's own frame.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "geometry/bvh/binary_bvh.hpp"
#include "geometry/mesh/triangle.hpp"
#include "geometry/shapes/faces/face_part.hpp"

namespace aktis {

/// One leaf of the solid's BVH.
struct BoundaryFace {
  static constexpr std::uint32_t no_patch = ~0U;

  FacePart part;                   ///< if flat, three or four corners, wound outwards
  Bounds bounds;                   ///< holds all of the part that is visible
  Vec3d normal{};                  ///< of a flat face
  std::uint32_t patch = no_patch;  ///< a flat face has one only if it is trimmed
  std::optional<Vec3d> point{};    ///< a visible point away from its edges, if one was found
  bool inner_wall = false;         ///< it is on or beside a wall between two bodies of a mesh

  /// A face of a mesh.
  static BoundaryFace of(const Triangle& triangle);

  int triangle_count() const {
    return part.is_flat() ? static_cast<int>(part.polygon().size()) - 2 : 0;
  }
  Triangle triangle(int half) const {
    return {{part.polygon()[0], part.polygon()[1 + half], part.polygon()[2 + half]}};
  }
};

struct Boundary {
  std::vector<BoundaryFace> faces;  ///< none for an empty solid
  BinaryBvh bvh;                    ///< over the faces
  std::vector<SurfacePatch> patches;
  std::vector<ExactSurface> surfaces;
  std::vector<TrimNode> trims{{}, {}};
  /// The largest of those of the operands that are meshes.
  double rounding = 0, facet_error = 0;
  bool has_overlapping_bodies = false;  ///< in an operand that is a mesh

  PatchTables tables() const { return {patches.data(), surfaces.data(), trims.data()}; }
  Bounds bounds() const { return bvh.empty() ? Bounds{} : bvh[0].bounds; }

  std::uint32_t trim_of(const BoundaryFace& face) const {
    return face.patch == BoundaryFace::no_patch ? TrimNode::visible : patches[face.patch].trim;
  }

  ExactSurface surface_of(const BoundaryFace& face) const;

  /// The outward unit normal near a point of the face.
  Vec3d normal_at(const BoundaryFace& face, const Vec3d& point) const;

  /// How far a point of the face's surface lies within its edges and its trim; negative outside.
  double margin(const BoundaryFace& face, const Vec3d& point) const;

  /// Whether a trim may leave a point visible, if `sides(surface)` tells on which sides of each
  /// surface the point may lie.
  struct PossibleSides {
    bool below, above;
  };
  bool may_be_visible(std::uint32_t trim,
                      const std::function<PossibleSides(const ExactSurface&)>& sides) const;

  /// False only if the trim hides all of the part.
  bool may_be_visible(std::uint32_t trim, const FacePart& part) const;

  /// A point of the face that is more than `least` within its edges, if so many tries find one.
  std::optional<Vec3d> visible_point(const BoundaryFace& face, double least, int tries) const;

  /// At most the distance to the boundary, and at most `limit`.
  double distance(const Vec3d& point, double limit) const;

  /// The faces that pass within `tolerance` of the point.
  std::vector<std::uint32_t> faces_at(const Vec3d& point, double tolerance) const;

  /// The nearest point of the faces that pass within `reach` of a point; else the point itself.
  Vec3d project(const Vec3d& point, double reach) const;

  /// The exits less the entries of a ray from a point that is not on the boundary.
  int winding(const Vec3d& point) const;

  /// Exact if all faces are flat; otherwise an estimate from chords, within a few percent.
  double volume() const;

  /// Triangles, wound outwards and with their facet error, that follow the faces. They are not
  /// welded, and follow a trim only roughly.
  Mesh approximate(int segments) const;
};

/// Triangles that follow all of a curved part within their facet error.
Mesh approximate_part(const FacePart& part, int segments);

}  // namespace aktis

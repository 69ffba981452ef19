// A CSG tree made ready for evaluating its boundary: every leaf placed in the root's frame, with
// its faces and their surfaces, and flush faces joined.
#pragma once

#include <optional>
#include <vector>

#include "geometry/mesh/facets.hpp"
#include "geometry/shapes/csg/csg.hpp"
#include "geometry/shapes/csg/effort.hpp"
#include "geometry/shapes/faces/boundary.hpp"

namespace aktis {

/// One side of a surface in Operands::surfaces.
struct HalfSpace {
  std::uint32_t surface = 0;
  bool is_above = false;

  HalfSpace opposite() const { return {surface, !is_above}; }
};

struct OperandFace {
  std::uint32_t operand;
  std::uint32_t surface;  ///< the operand lies below it
  /// Flat faces are wound about the surface's normal. Those of a solid of revolution are larger
  /// than the true face, which the operand's other surfaces cut out of them.
  FacePart part;
  Facets::Corners vertices{};  ///< of a mesh
  bool inner_wall = false;
  std::vector<HalfSpace> limits{};  ///< of a flat face of a sheet, besides its sector
};

/// A solid of revolution as half-spaces. Its profile is a binary space partition by levels, which
/// are planes across the axis, and by walls that reach from one level above the node to another.
/// After Preparata, "A new approach to planar point location", SIAM J. Comput. 10(3), 1981.
struct RevolvedInterior {
  static constexpr std::uint32_t outside = 0, inside = 1;  ///< the first two nodes

  struct Divider {
    HalfSpace within;  ///< below a level, or on the side of a wall towards the axis
    /// A conic has two points at one height, with this cone between them. If it is set, the wall's
    /// side towards the axis is the union of the two half-spaces or else their intersection.
    std::optional<HalfSpace> within_diameter{};
    bool is_union = false;
  };

  struct Node {
    Divider divider;
    std::uint32_t within = outside, beyond = outside;
  };

  std::vector<Node> nodes{{}, {}};
  std::uint32_t root = outside;
  std::vector<HalfSpace> sector;  ///< none, or two
  bool is_reflex = false;         ///< the sector is the union of those
  std::vector<HalfSpace> box;     ///< a little larger than the solid
};

struct Operand {
  bool is_subtracted = false;  ///< an odd number of times
  Bounds bounds;
  double rounding = 0;
  std::optional<RevolvedInterior> interior;

  /// For a mesh.
  std::vector<Vec3d> vertices;
  std::optional<Facets> facets;
  std::optional<Vec3d> self_crossing;
  std::vector<std::uint32_t> faces;
  BinaryBvh face_bvh;
};

/// The tree with only unions and intersections, whose leaves are operands or their complements.
struct Expression {
  std::uint32_t first = 0, last = 0;  ///< the range of its operands
  bool is_leaf = false, is_union = false;
  bool holds_far_points = false;   ///< its value where no operand is
  std::size_t deciding_terms = 0;  ///< how many of its terms would decide that value alone
  std::vector<Expression> terms;
};

struct Operands {
  explicit Operands(const CsgNode& tree);

  std::vector<Operand> list;
  Expression expression;
  std::vector<OperandFace> faces;
  std::vector<ExactSurface> surfaces;
  /// By surface: its lower side, as a side of the one surface that stands for all that are flush.
  std::vector<HalfSpace> canonical;
  std::vector<bool> has_face;  ///< by canonical surface; the others only divide an interior
  Bounds bounds;               ///< holds the solid
  bool is_sheet = false;
  double seam = 0;          ///< as in SurfacePatch
  double largest_move = 0;  ///< of a vertex onto a flush face
  Boundary boundary;        ///< still without faces
  mutable Effort effort;

  std::uint32_t add_surface(const ExactSurface& surface);
  /// The plane of a polygon, which is wound about its normal.
  std::uint32_t add_plane(const ConvexPolygon& polygon);

  HalfSpace resolved(HalfSpace side) const {
    return side.is_above ? canonical[side.surface].opposite() : canonical[side.surface];
  }

  /// Bounds the rounding of the coordinates of the solid's own points.
  double noise() const { return 0x1p-49 * bounds.extent(); }
};

/// Adds the last operand's faces, surfaces and interior.
void add_revolved(const Revolved& revolved, const Affine& placement, Operands& operands);

/// Gives faces of different operands that are flush one canonical surface, and moves the vertices
/// of meshes onto it.
void join_flush_faces(Operands& operands);

Boundary evaluate_boundary(const Operands& operands);

}  // namespace aktis

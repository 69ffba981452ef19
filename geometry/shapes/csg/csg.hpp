// Constructive solid geometry (CSG): solids of revolution and meshes, and their booleans at any
// depth. Rays are traced against the exact surfaces. docs/methods/csg.md has the method.
#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "geometry/mesh/mesh.hpp"
#include "geometry/shapes/faces/contour.hpp"
#include "geometry/shapes/tessellation/segments.hpp"

namespace aktis {

/// Faces of operands that are closer than this, in mm, are flush. It is above Geant4's tolerance
/// and the error of numbers written to 12 digits, and below any layer that light would notice.
inline constexpr double flush_distance = 4e-8;

namespace limits {
inline constexpr std::size_t operands = 100'000;  ///< the leaves of a tree
inline constexpr int csg_depth = 1000;
}  // namespace limits

/// A region of the half-plane r >= 0, revolved about z.
struct Revolved {
  /// Closed contours with the region on their left, which do not cross. Lines on the axis may be
  /// left out. For a sheet, any contours, whose right is the sheet's outside.
  std::vector<Contour> contours;
  AngleRange angles{};
  bool is_sheet = false;  ///< only at the root of a tree
};

/// `subtract` takes all later operands from the first.
enum class Operation { unite, subtract, intersect };

struct CsgNode;

/// Without operands it is the empty solid.
struct Boolean {
  Operation operation = Operation::unite;
  std::vector<CsgNode> operands;
};

struct CsgNode {
  /// A mesh must be closed, welded and wound outwards.
  std::variant<Boolean, Mesh, Revolved> content;
  Affine placement{};  ///< in the frame of the node above
};

/// The mesh in the outer frame. It stays wound outwards, and its errors are scaled.
Mesh placed(Mesh mesh, const Affine& placement);

struct Boundary;

/// A tree with the boundary of its solid. It is immutable, and its copies share both.
class CsgSolid {
 public:
  /// Only a place for a solid that is assigned later.
  CsgSolid() = default;

  /// Throws InputError with no `where` for a tree past the limits, and for a mesh that crosses or
  /// touches itself where another operand cuts it.
  explicit CsgSolid(CsgNode tree);

  const CsgNode& tree() const { return *tree_; }
  const Boundary& boundary() const { return *boundary_; }
  bool is_empty() const;
  bool is_sheet() const;

 private:
  std::shared_ptr<const CsgNode> tree_;
  std::shared_ptr<const Boundary> boundary_;
};

}  // namespace aktis

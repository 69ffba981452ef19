// A solid as a constructive solid geometry (CSG) tree with a few kinds of leaf, independent of
// Geant4.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "core/math/transform.hpp"
#include "geometry/bvh/bounds.hpp"
#include "geometry/shapes/booleans/boolean.hpp"
#include "geometry/shapes/booleans/planar_region.hpp"

namespace aktis::solids {

/// Faces of operands closer than this, in mm, are flush. It is above Geant4's tolerance and the
/// error of numbers written to 12 digits, and below what navigation resolves.
inline constexpr double flush_distance = 4e-8;

/// Converts to degrees. An angle that is within rounding of a round figure becomes that figure.
inline double to_degrees(double radians) {
  const double degrees = radians * 180 / pi, round = std::round(degrees * 1e6) / 1e6;
  return std::abs(degrees - round) < 1e-11 ? round : degrees;
}

/// A placement that may also scale and mirror.
struct Affine {
  Rotation<double> matrix;
  Vec3d shift;

  Vec3d operator()(const Vec3d& local) const { return matrix * local + shift; }
};

/// First `inner`, then `outer`.
inline Affine operator*(const Affine& outer, const Affine& inner) {
  return {outer.matrix * inner.matrix, outer(inner.shift)};
}

inline Affine scaling(double x, double y, double z) {
  return {{{x, 0, 0}, {0, y, 0}, {0, 0, z}}, {}};
}

/// The vector that the matrix takes to `image`.
inline Vec3d solve(const Rotation<double>& m, const Vec3d& image) {
  const Rotation<double> cofactors{cross(m.y, m.z), cross(m.z, m.x), cross(m.x, m.y)};
  return (1 / dot(m.x, cofactors.x)) * unrotate(cofactors, image);
}

/// The largest factor by which the placement scales a length, or a little more.
double max_scale(const Affine& placement);

/// The mesh in the outer frame. It stays wound outwards, and its errors are scaled.
Mesh placed(Mesh mesh, const Affine& placement);

/// A region of the plane of r and z, revolved about z.
struct Revolved {
  Region region;
  AngleRange angles;
  double profile_error = 0;  ///< how far the region's edges lie from the curves they stand for
  int sides = 0;             ///< the number of flat sides over `angles`; 0 if it is round
  double refinement = 1;     ///< multiplies the segments about z
  double tube_radius = 0;    ///< of a torus, whose loops are circles with a corner for each segment
};

/// A part of a spherical shell.
struct SphericalShell {
  double inner_radius = 0, radius = 0;
  AngleRange polar{0, 180};  ///< from +z
  AngleRange angles;
  AngleRange fine_polar{0, 0};  ///< where the meridian's segments are refined
  int polar_refinement = 1, refinement = 1;

  bool has_all_angles() const { return polar.sweep >= 180 && angles.sweep >= 360; }
};

struct CsgNode;

/// A boolean. Without operands it is the empty solid.
struct Combination {
  Operation operation = Operation::unite;
  std::vector<CsgNode> operands;
};

struct CsgNode {
  std::variant<Combination, Mesh, Revolved, SphericalShell> content;
  Affine placement;  ///< of a leaf, straight to the root's frame
};

bool is_empty(const CsgNode& csg);

/// The nodes of the tree that are not a Combination, depth first.
std::vector<CsgNode*> leaves_of(CsgNode& csg);

/// Bounds of the true solid, in the root's frame.
Bounds bounds_of(const CsgNode& csg);

/// Appends an operand, keeping a chain of one operation as a single node.
CsgNode combined(CsgNode first, Operation operation, CsgNode second);

/// The same solid without the operands that its bounds show to have no effect.
CsgNode pruned(CsgNode csg);

/// A key for caching, which is equal only for equal trees.
std::string key_of(const CsgNode& csg);

}  // namespace aktis::solids

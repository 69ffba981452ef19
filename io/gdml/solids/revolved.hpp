// Solids of revolution. Those on one axis share their angles, and combine in the plane of r and z.
#pragma once

#include <functional>
#include <optional>

#include "io/gdml/solids/csg_tree.hpp"

namespace aktis::solids {

/// The canonical form of a Revolved leaf, with a region as `combine` gives it. Unless the leaf is
/// elliptical, its placement becomes a rigid one whose rotation depends on the axis alone.
CsgNode canonical(Revolved revolved, const Affine& placement);

/// The boolean of two canonical leaves, if they have the same axis and angles.
std::optional<CsgNode> merged(const CsgNode& first, Operation operation, const CsgNode& second);

/// The mesh of a canonical leaf, in the root's frame.
Mesh revolved_mesh(const CsgNode& csg, int segments);

/// A rotation that takes +z to the unit vector.
Rotation<double> frame_along(const Vec3d& axis);

/// Appends points of a curve from parameter `from` to `to`, between which it bends no more than a
/// circle does over one of its segments. Returns their chords' distance from it.
double append_curve(Outline& points, const std::function<Point2(double)>& curve, double from,
                    double to, int segments);

/// The shell as a solid of revolution, with `segments` to a circle before any refinement.
Revolved revolved_from(const SphericalShell& shell, int segments);

/// Refines a SphericalShell leaf for the patch of it that shows in `coarse`, a mesh of the whole
/// solid. Returns whether it changed.
bool refine_shell(CsgNode& leaf, const Mesh& coarse, int segments);

}  // namespace aktis::solids

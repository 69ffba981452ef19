// Solids of revolution. Those on one axis share their angles, and combine in the plane of r and z.
#pragma once

#include <functional>
#include <optional>

#include "io/gdml/solids/csg_tree.hpp"

namespace aktis::solids {

/// A Turned leaf with a region as `combine` gives it. Unless it is elliptical, its placement
/// becomes a rigid one whose rotation depends on the axis alone.
Form on_its_axis(Turned turned, const Affine& placement);

/// The boolean of two results of on_its_axis, if they have the same axis and angles.
std::optional<Form> merged(const Form& first, Operation operation, const Form& second);

/// Of a result of on_its_axis, in the root's frame.
Mesh turned_mesh(const Form& form, int segments);

/// A rotation that takes +z to the unit vector.
Rotation<double> frame_along(const Vec3d& axis);

/// Appends points of a curve from parameter `from` to `to`, between which it bends no more than a
/// circle does over one of its segments. Returns their chords' distance from it.
double append_curve(Outline& points, const std::function<Point2(double)>& curve, double from,
                    double to, int segments);

}  // namespace aktis::solids

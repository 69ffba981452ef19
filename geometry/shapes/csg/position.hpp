// Where a part of an operand's face lies relative to the surface of another.
#pragma once

#include "geometry/shapes/csg/diagrams.hpp"
#include "geometry/shapes/csg/operands.hpp"

namespace aktis {

/// Where dot(normal, point) is `height`.
struct CuttingPlane {
  Vec3d normal;
  double height;
};

/// The plane that cuts a face on the plane `own` along its line of intersection with `other`. If
/// the two are nearly parallel it is perpendicular to both, so that the faces on both are cut along
/// the same line, however ill-conditioned that is. Its normal is 0 for parallel planes.
CuttingPlane cutting_plane(const ExactSurface& own, const ExactSurface& other);

/// Where a part lies relative to a canonical surface that is not its own. One that only touches the
/// surface lies on one side of it.
Position position_of(const Operands& operands, const OperandFace& face, const FacePart& part,
                     std::uint32_t surface);

/// Whether a part lies on a canonical surface: its own, or one such as a level of a solid of
/// revolution.
bool lies_on(const Operands& operands, const OperandFace& face, const FacePart& part,
             std::uint32_t index);

}  // namespace aktis

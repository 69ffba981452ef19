// Bounds on where a curved surface lies within a convex cell.
#pragma once

#include "backends/sources/volume/convex_cell.hpp"

namespace aktis {

/// The gradient of the function whose zeros are the surface.
Vec3d gradient_at(const ExactSurface& surface, const Vec3d& point);
double value_at(const ExactSurface& surface, const Vec3d& point);

/// Throughout a cell, a surface's function less its dot product with `gradient` is within `rest`.
struct LinearBound {
  Vec3d gradient;
  Interval rest{};

  LinearBound() = default;
  /// The bound also holds for points that are moved by up to `margin`.
  LinearBound(const ExactSurface& surface, const ConvexCell& cell, double margin);

  /// The range of the function in the cell.
  Interval values(const ConvexCell& cell) const;
  /// Bounds the dot product with `direction` for the surface's points in the cell.
  Interval along(const ConvexCell& cell, const Vec3d& direction) const;
};

/// How much a surface bends within a cell, and the plane that best halves that.
struct Bend {
  double amount = 0;
  CellWall cut{};

  Bend() = default;
  Bend(const ExactSurface& surface, const ConvexCell& cell);
};

}  // namespace aktis

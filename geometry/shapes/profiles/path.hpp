// Paths of lines and arcs in space, and the solids that a cross-section sweeps along them: fibres
// and their grooves. Bad input throws InputError with no `where`.
#pragma once

#include <optional>
#include <vector>

#include "geometry/shapes/shape.hpp"

namespace aktis {

namespace limits {
inline constexpr std::size_t path_points = 1000;
}  // namespace limits

struct Waypoint {
  Vec3d point;
  double bend_radius = 0;  ///< of the arc that rounds off a corner at this point
};

/// A line, or an arc of a circle.
struct PathPiece {
  /// Its z is the path's direction, and its x and y are those of the cross-section.
  Transform start;
  double length = 0;
  double radius = 0, degrees = 0;  ///< 0 for a line
  Vec3d inwards{};                 ///< the unit vector from the start towards the centre

  /// As `start`, but this fraction of the way along.
  Transform frame_at(double fraction) const;
};

/// Each piece begins where the one before it ends, and in its direction.
using SweepPath = std::vector<PathPiece>;

/// The lines between the points, with each corner rounded off. Bends that overlap within
/// `typed_rounding` (curves.hpp) are made that much tighter. At the start, a cross-section's y
/// points as nearly as it can along `up`, by default +z, or +y if the path starts along z. From
/// there on it turns with the bends, and does not twist.
SweepPath rounded_path(const std::vector<Waypoint>& points, std::optional<Vec3d> up = {});

/// A rectangle, or a circle whose diameter both sizes are. The path runs through its centre.
struct CrossSection {
  Point2 size;
  bool is_round = false;
};

/// The primitive that a cross-section sweeps along z.
Shape straight_rod(const CrossSection& section, double length);

/// The union of one operand for each piece. Its ends are flat, and square to the path.
CsgNode swept(const SweepPath& path, const CrossSection& section);

/// Refuses a path along which a rod of this width would run into itself. It may touch itself.
void require_clearance(const SweepPath& path, double width);

}  // namespace aktis

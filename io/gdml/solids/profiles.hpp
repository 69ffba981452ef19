// Solids of revolution from the profiles that Geant4 accepts, which need not be simple polygons.
#pragma once

#include "geometry/shapes/csg/csg.hpp"

namespace aktis::solids {

/// The points that lie within the outer wall and not within the inner one. Both walls rise from
/// one height to another, and they may cross.
CsgNode between_walls(const Contour& inner, const Contour& outer, const AngleRange& angles);

/// The polygon swept about z. It runs anticlockwise and may touch itself, at points or along edges.
/// With `sides`, the range of angles has that many flat sides, and the corners are on their edges.
CsgNode swept_polygon(const Outline& corners, const AngleRange& angles, int sides = 0);

/// The arcs in their order, with a line across each gap and from the last back to the first.
Contour closed(const Contour& arcs);

}  // namespace aktis::solids

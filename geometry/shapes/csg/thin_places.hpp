// Where two faces of a solid touch back to back or face to face, the solid or the gap between them
// is thinner than the distance at which a photon starts again. Each of the two then gets a test of
// the other's surface that hides nothing, so that a ray there counts as near an edge.
#pragma once

#include "geometry/shapes/csg/effort.hpp"
#include "geometry/shapes/faces/boundary.hpp"

namespace aktis {

/// `surface_of_face` has equal numbers for faces that are flush. `seam` is as in SurfacePatch.
void mark_thin_places(Boundary& boundary, const std::vector<std::uint32_t>& surface_of_face,
                      float seam, Effort& effort);

}  // namespace aktis

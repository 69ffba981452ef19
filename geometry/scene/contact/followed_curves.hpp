// Where the facets of an imported mesh stand for a curved face of an exact solid, as those of a rod
// in its bore do. A file does not state its facets' error, but its corners lie on the true surface.
#pragma once

#include "geometry/scene/contact/relation.hpp"

namespace aktis {

struct FollowedCurves {
  /// The facets whose corners lie on a curved face, and those faces.
  std::vector<std::uint32_t> facets, faces;  ///< as FaceHit::number
  double facet_error = 0;                    ///< how far those facets stray from the faces
  double closed_gap = 0;                     ///< as in Relation
};

/// Corners within `tolerance` of a face lie on it.
FollowedCurves find_followed_curves(const ContactBody& mesh, const ContactBody& exact,
                                    const Transform& to_exact, double tolerance);

}  // namespace aktis

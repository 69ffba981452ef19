// The balls and boxes that spare a flight its search, or a part of it. See
// geometry/navigation/traversal/safety.hpp.
#pragma once

#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// The distance from a point in its frame to a mesh's farthest vertex.
double outer_radius(const Facets& facets, const Vec3d& centre);

/// Of the largest ball about such a point in a closed mesh's core; 0 if there is none.
double inscribed_radius(const Facets& facets, const Vec3d& centre);

/// Gives the largest volumes their clear balls and their cores. The trees must be built.
void compute_safety_bounds(SceneData& scene);

}  // namespace aktis

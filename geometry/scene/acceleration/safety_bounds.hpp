// Computes the spheres and boxes that give safety distances. See
// geometry/navigation/traversal/safety.hpp.
#pragma once

#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// The distance from a point in its frame to a mesh's farthest vertex.
double outer_radius(const Facets& facets, const Vec3d& centre);

/// The radius of the largest sphere about `centre` that lies behind the planes of all faces of a
/// closed mesh; 0 if there is none.
double inscribed_radius(const Facets& facets, const Vec3d& centre);

/// Gives the largest volumes their safety spheres and inscribed bounds. The BVHs must be built.
void compute_safety_bounds(SceneData& scene);

}  // namespace aktis

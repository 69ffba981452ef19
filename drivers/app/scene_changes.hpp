// Changes a scene in place, so that its meshes keep their trees.
#pragma once

#include <vector>

#include "geometry/scene/scene.hpp"

namespace aktis::library {

/// Exchanges the materials and the surfaces, and which of them each solid has, with a detector that
/// has the same solids. So a second call undoes the first.
void swap_optics(Scene& scene, Detector& other, const BvhBuilder& trees);

/// Gives it the world that a Scene made with `sources` would have. False if it had that already.
bool fit_world(Scene& scene, const std::vector<Source>& sources, const BvhBuilder& trees);

}  // namespace aktis::library

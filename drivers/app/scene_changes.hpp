// Changes a scene in place, so that its meshes keep their BVHs.
#pragma once

#include <vector>

#include "geometry/scene/scene.hpp"

namespace aktis::app {

/// Exchanges the materials and the surfaces, and which of them each solid has, with a detector that
/// has the same solids. So a second call undoes the first.
void swap_optics(Scene& scene, Detector& other, const BvhBuilder& builder);

/// Gives the scene the world that a new Scene with `sources` would have. Returns whether that is a
/// change.
bool fit_world(Scene& scene, const std::vector<Source>& sources, const BvhBuilder& builder);

}  // namespace aktis::app

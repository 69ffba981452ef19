// Builds what rays are traced against: for each volume a tree of instances, over shared trees of
// quads.
#pragma once

#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// Fills the nodes, quads, primitives and instances, the links of the volumes, which must exist,
/// and the figures of the trees. Called again after solids have moved, it uses what it can of the
/// trees, nodes, quads and primitives from before.
void build_bvhs(SceneData& scene, const BvhBuilder& trees);

}  // namespace aktis

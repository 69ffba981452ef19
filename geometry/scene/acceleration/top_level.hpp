// Builds the two-level BVH: for each volume a top-level BVH of instances, over the shared
// bottom-level BVHs of meshes.
#pragma once

#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// Fills the tables of nodes, triangle pairs, primitives and instances, the links of the volumes,
/// which must exist, and the statistics. When it is called again after solids have moved, it reuses
/// what it can.
void build_bvhs(SceneData& scene, const BvhBuilder& builder);

}  // namespace aktis

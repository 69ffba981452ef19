// The surfaces and channels of a given tree.
#pragma once

#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// Fills in the surfaces and channels of `tables.sides`, and the tables that decide other pairs.
void describe_interfaces(SceneData& scene);

/// The placed solids that a photon may enter straight from `placed`, and perhaps a few more.
std::vector<std::uint32_t> solids_beside(const SceneData& scene, std::uint32_t placed);

}  // namespace aktis

// The surfaces and channels of an explicit hierarchy.
#pragma once

#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// Fills in the surfaces and channels of `tables.sides`, which apply between a daughter and its
/// mother, and the tables that give the surface between any other two volumes. `detects` is by
/// surface.
void assign_explicit_surfaces(SceneData& scene, const std::vector<bool>& detects);

/// The placed solids that a photon may enter directly from `placed`. It may list a few too many.
std::vector<std::uint32_t> adjacent_solids(const SceneData& scene, std::uint32_t placed);

}  // namespace aktis

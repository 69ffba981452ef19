// Works out, for the flat faces that touch others, what lies beyond each part.
#pragma once

#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// The scene's other tables must be complete, as the careful path is asked once for each region.
/// The work is bounded: in a very large scene, the solids with the smallest faces get no charts.
void build_neighbour_maps(SceneData& scene);

}  // namespace aktis

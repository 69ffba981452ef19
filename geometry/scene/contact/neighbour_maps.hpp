// Builds the face-neighbour maps, which store what lies beyond each part of a flat face in contact.
#pragma once

#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// The scene's other tables must be complete, as the robust path is run for each region. The work
/// is bounded: in a very large scene, the solids with the smallest faces get no maps.
void build_neighbour_maps(SceneData& scene);

}  // namespace aktis

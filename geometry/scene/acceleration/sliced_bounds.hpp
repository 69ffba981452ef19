// Boxes in the world that together hold a long, slanted solid, such as a wire or a fibre.
#pragma once

#include <vector>

#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// `whole` is one box around the placed solid; it alone is returned where more would gain little.
/// A tree pads each box by `margin`.
std::vector<Bounds> sliced_bounds(const SceneData& scene, std::uint32_t placed, const Bounds& whole,
                                  double margin);

}  // namespace aktis

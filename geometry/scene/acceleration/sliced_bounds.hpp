// Boxes in the world that together cover a long, slanted primitive, such as a wire or a fibre, more
// tightly than one box does.
#pragma once

#include <vector>

#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// `whole` is one box around the placed solid; it alone is returned where more would gain little.
/// The BVH pads each box by `margin`.
std::vector<Bounds> sliced_bounds(const SceneData& scene, std::uint32_t placed, const Bounds& whole,
                                  double margin);

}  // namespace aktis

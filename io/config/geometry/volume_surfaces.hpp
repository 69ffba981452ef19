// Puts the config's skins, borders and sensors on the volumes of an imported geometry.
#pragma once

#include <vector>

#include "io/config/context.hpp"

namespace aktis::config {

/// Applies "skins", "borders" and "sensors". `spare` has the config's surfaces that the detector
/// lacks. Each is added to it when it is first named, and the unused ones are returned.
std::vector<Surface> apply_volume_surfaces(const Node& geometry, std::vector<Surface> spare,
                                           Context& context, Detector& detector);

}  // namespace aktis::config

// Reads the config's geometry, parts and items into a Detector.
#pragma once

#include "io/config/context.hpp"

namespace aktis::config {

/// Reads "materials", "surfaces", "parts" and "geometry".
Detector read_detector(const Node& root, Context& context);

}  // namespace aktis::config

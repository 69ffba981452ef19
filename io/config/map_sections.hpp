// The config's sections for light maps and reconstruction.
#pragma once

#include <memory>

#include "io/config/config.hpp"
#include "io/config/context.hpp"

namespace aktis::config {

/// Reads "map" and "pdf".
std::shared_ptr<const MapSections> read_map_sections(const Node& root, const Detector& detector,
                                                     Context& context);

}  // namespace aktis::config

// The config's sections for light maps and reconstruction.
#pragma once

#include <memory>

#include "io/config/config.hpp"
#include "io/config/context.hpp"

namespace aktis::config {

/// Their keys in the root.
Words map_keys();

/// `config` has its detector, sources, run and output already.
std::shared_ptr<const MapSections> read_map_sections(const Node& root, const Config& config,
                                                     Context& context);

}  // namespace aktis::config

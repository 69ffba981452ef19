// The readers of a config's sections, which read_sections calls. sources.hpp has "sources".
#pragma once

#include "io/config/config.hpp"
#include "io/config/context.hpp"

namespace aktis::config {

/// Reads "materials", "surfaces", "parts" and "geometry".
Detector read_detector(const Node& root, Context& context);

Readout read_readout(const Node& node, Context& context);
ChannelIds read_channel_ids(const Node& node, Context& context);

/// Reads "map" and "pdf".
MapSections read_map_sections(const Node& root, const Detector& detector, Context& context);

/// Warns of Geant4 surfaces whose EFFICIENCY can never apply, once for each cause, at `file`.
void warn_of_unused_efficiencies(const std::string& file, const Detector& detector,
                                 Warnings& warnings);

}  // namespace aktis::config

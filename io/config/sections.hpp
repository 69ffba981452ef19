// The readers of a config's sections.
#pragma once

#include "io/config/config.hpp"
#include "io/config/context.hpp"

namespace aktis::config {

/// Reads all sections of a parsed config, and writes their defaults into it.
Config read_sections(Document& document, Context& context);

/// Reads "materials", "surfaces", "parts" and "geometry".
Detector read_detector(const Node& root, Context& context);

std::variant<UniformWavelength, Curve> read_wavelength(const Node& node, Context& context);

/// The index of the detector's material that `node` names.
std::uint32_t read_medium(const Node& node, const Detector& detector);

std::vector<Source> read_sources(const Node& list, const Detector& detector, Context& context);

/// /run/events, or else the number that the sources' files have. Also checks the number of photons
/// in one event and in all.
std::uint64_t read_events(const Node& root, const std::vector<Source>& sources, Warnings& warnings);

Readout read_readout(const Node& node, Context& context);
ChannelIds read_channel_ids(const Node& node, Context& context);

/// Reads "map" and "pdf".
MapSections read_map_sections(const Node& root, const Detector& detector, Context& context);

/// Warns of Geant4 surfaces whose EFFICIENCY can never apply, once for each cause, at `file`.
void warn_of_unused_efficiencies(const std::string& file, const Detector& detector,
                                 Warnings& warnings);

}  // namespace aktis::config

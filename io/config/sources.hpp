// The config's sources of light.
#pragma once

#include <vector>

#include "io/config/context.hpp"

namespace aktis::config {

std::variant<UniformWavelength, Curve> read_wavelength(const Node& node, Context& context);

/// The index of the detector's material that `node` names.
std::uint32_t read_medium(const Node& node, const Detector& detector);

std::vector<Source> read_sources(const Node& list, const Detector& detector, Context& context);

/// /run/events, or else the number that the sources' files have. Also checks the number of photons
/// in one event and in all.
std::uint64_t read_events(const Node& root, const std::vector<Source>& sources, Warnings& warnings);

}  // namespace aktis::config

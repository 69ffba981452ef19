// The config's sources of light.
#pragma once

#include <vector>

#include "io/config/context.hpp"

namespace aktis::config {

std::variant<UniformWavelength, Curve> read_wavelength(const Node& node, Context& context);

/// Also checks the number of photons in one event and in all `events`.
std::vector<Source> read_sources(const Node& list, std::uint64_t events, Context& context);

}  // namespace aktis::config

// Draws random numbers and does nothing else, to time the generator.
#pragma once

#include <cstdint>
#include <string>

namespace aktis {

/// Draws the Uniforms of `steps` steps of `photons` photons, and returns a checksum of them.
std::uint64_t sum_of_draws(const std::string& backend, std::uint32_t photons, std::uint32_t steps);

}  // namespace aktis

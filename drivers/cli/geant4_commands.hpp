// The commands that run Geant4. In a build without it, each throws an InputError that says so.
#pragma once

#include "drivers/cli/command.hpp"

namespace aktis::cli {

inline constexpr std::uint64_t default_geant4_photons = 200'000;

ExitStatus compare_with_geant4(const Arguments& arguments);
ExitStatus save_steps(const Arguments& arguments);

}  // namespace aktis::cli

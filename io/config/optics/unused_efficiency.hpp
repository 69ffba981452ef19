// Geant4's surfaces whose EFFICIENCY can never apply.
#pragma once

#include <string>

#include "core/base/error.hpp"
#include "geometry/detector.hpp"

namespace aktis::config {

/// Adds a warning, at `file`, for each cause.
void warn_of_unused_efficiencies(const std::string& file, const Detector& detector,
                                 Warnings& warnings);

}  // namespace aktis::config

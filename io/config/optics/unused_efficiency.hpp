// Warns of Geant4 surfaces whose EFFICIENCY can never apply, a common mistake in GDML files.
#pragma once

#include <string>

#include "core/base/error.hpp"
#include "geometry/detector.hpp"

namespace aktis::config {

/// Adds one warning for each cause, with `file` as its place.
void warn_of_unused_efficiencies(const std::string& file, const Detector& detector,
                                 Warnings& warnings);

}  // namespace aktis::config

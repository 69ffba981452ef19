// Looks for faults in a detector's geometry and optics.
#pragma once

#include "drivers/app/loaded_detector.hpp"
#include "geometry/check/check.hpp"
#include "io/results/json.hpp"

namespace aktis::app {

/// `config` may have been read with OpenSolids::keep. If there is no fault, this also throws the
/// InputError that a run would, for sources, sensors or channel ids that do not fit the scene.
Findings check(const Config& config, Warnings& warnings);

/// Checks the detector as it lies now.
Findings check(const LoadedDetector& detector);

std::uint64_t count_faults(const Findings& findings);

/// An array with an object for each.
JsonOutput findings_json(const Findings& findings);

/// Three lines: what was found and where, and the remedy.
std::string finding_text(const Finding& finding);

}  // namespace aktis::app

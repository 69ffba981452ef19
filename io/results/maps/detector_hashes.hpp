// Tells whether two detectors treat light alike, whatever files or arrays they were read from.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "geometry/detector.hpp"

namespace aktis {

/// A hash for "/geometry", and one for each material and surface in use, as "/materials/water". The
/// names of solids and the materials' scintillation do not count.
std::map<std::string, std::uint64_t> detector_hashes(const Detector& detector);

/// Ranges of wavelengths in nm, in any order, beyond which no material or surface in use changes
/// with the wavelength. A range may be a single point.
std::vector<std::pair<double, double>> dispersive_ranges(const Detector& detector);

}  // namespace aktis

// Warns of light whose wavelengths lie outside the tables of a detector's optical properties.
#pragma once

#include "geometry/check/wavelength_coverage.hpp"

namespace aktis::config {

/// Adds at most two warnings: one for the sources that state their wavelengths, and one for
/// re-emitted light. Tables of efficiency are checked elsewhere. `file` is the config's name.
inline void warn_of_light_outside_tables(const std::string& file, const Detector& detector,
                                         const std::vector<Source>& sources, Warnings& warnings) {
  const std::vector<WavelengthBand> lights = source_bands(sources);
  warn_of_end_values(file, detector, lights, warnings);
  warn_of_end_values(file, detector, shifted_bands(detector, lights), warnings);
}

}  // namespace aktis::config

// Warns of light whose wavelengths lie outside the tables of a detector's optical properties.
#pragma once

#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "geometry/detector.hpp"

namespace aktis::config {

/// Adds at most two warnings: one for the sources that state their wavelengths, and one for
/// re-emitted light. Tables of efficiency are checked elsewhere. `file` is the config's name.
void warn_of_light_outside_tables(const std::string& file, const Detector& detector,
                                  const std::vector<Source>& sources, Warnings& warnings);

}  // namespace aktis::config

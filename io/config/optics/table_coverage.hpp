// Light that lies beyond the tables of a scene.
#pragma once

#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "geometry/detector.hpp"

namespace aktis::config {

/// Adds at most two warnings, one for the sources that state their wavelengths and one for
/// re-emission, about the tables that are no efficiencies. `file` is the config's name.
void warn_of_light_outside_tables(const std::string& file, const Detector& detector,
                                  const std::vector<Source>& sources, Warnings& warnings);

}  // namespace aktis::config

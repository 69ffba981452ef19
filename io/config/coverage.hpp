// Light that lies beyond the tables of a scene.
#pragma once

#include <string>
#include <vector>

#include "core/error.hpp"
#include "geometry/detector.hpp"

namespace aktis::config {

/// Adds at most two warnings, one for sources and one for re-emission, about the tables of the
/// materials and surfaces that are placed. `file` is the config's name.
void warn_beyond_tables(const std::string& file, const Detector& detector,
                        const std::vector<Source>& sources, Warnings& warnings);

}  // namespace aktis::config

// A config's geometry that comes from GDML or from a converted file.
#pragma once

#include "io/config/context.hpp"

namespace aktis::config {

bool is_imported(const Node& geometry, const Context& context);

/// Reads "geometry", and applies "materials" and "surfaces" to it.
Detector read_imported(const Node& root, Context& context);

}  // namespace aktis::config

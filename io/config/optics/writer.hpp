// Writes materials and surfaces in the config's form. Converted files store this text, and light
// maps store hashes of it, so it must not change for a description that can already be written.
#pragma once

#include <string>

#include "core/physics/surfaces/surface.hpp"

namespace aktis::config {

/// The JSON text of the value that stands under the name. The reader gives the same doubles back.
std::string write_material(const Material& material);
std::string write_surface(const Surface& surface);

}  // namespace aktis::config

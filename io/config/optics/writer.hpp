// Materials and surfaces as the config has them.
#pragma once

#include <string>

#include "core/model/material.hpp"

namespace aktis::config {

/// The JSON text of the value that stands under the name. The reader gives the same doubles back.
std::string write_material(const Material& material);
std::string write_surface(const Surface& surface);

}  // namespace aktis::config

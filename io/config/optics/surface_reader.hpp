// A surface of the config, of any model.
#pragma once

#include "io/config/context.hpp"

namespace aktis::config {

Surface read_surface(const std::string& name, const Node& node, Context& context);

}  // namespace aktis::config

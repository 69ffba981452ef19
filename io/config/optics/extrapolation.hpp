// The key "beyond": what a table of efficiency gives beyond its ends.
#pragma once

#include <string_view>
#include <vector>

#include "core/model/material.hpp"
#include "io/config/json/node.hpp"

namespace aktis::config {

/// Reads the key from `owner`, which has the `efficiencies` under the pointer `table`. For "zero",
/// it adds a point of 0 just beyond each of their ends.
Extrapolation read_beyond(const Node& owner, std::string_view table,
                          const std::vector<Curve*>& efficiencies);

}  // namespace aktis::config

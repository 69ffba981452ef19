// The key "beyond": what a table of efficiency gives beyond its ends.
#pragma once

#include <string_view>
#include <vector>

#include "core/model/material.hpp"
#include "io/config/json/node.hpp"

namespace aktis::config {

/// Reads "beyond" from `owner`. `efficiencies` are the curves that it governs, and `table` is their
/// key, for messages. For "zero", each curve gains a point of 0 just outside each end.
Extrapolation read_beyond(const Node& owner, std::string_view table,
                          const std::vector<Curve*>& efficiencies);

}  // namespace aktis::config

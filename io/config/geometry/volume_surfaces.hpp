// The surfaces that a config puts on the volumes of a tree.
#pragma once

#include <vector>

#include "io/config/context.hpp"

namespace aktis::config {

/// Applies "skins", "borders" and "sensors". Each of the `spare` surfaces joins the detector's when
/// it is first named; the others are returned.
std::vector<Surface> edit_volumes(const Node& geometry, std::vector<Surface> spare,
                                  Context& context, Detector& detector);

}  // namespace aktis::config

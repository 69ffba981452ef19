// Checks the nesting and the number of a detector's solids, without expanding its parts.
#pragma once

#include <functional>

#include "geometry/detector.hpp"

namespace aktis::config {

/// Throws InputError for a part, used or not, that contains itself, and for too deep a nesting
/// or too many placed solids. Visits each item once. `copies` tells how often an item is placed.
void check_part_limits(const Detector& detector,
                       const std::function<std::uint64_t(const Item&)>& copies);

}  // namespace aktis::config

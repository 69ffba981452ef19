// What the parts of a detector would expand to.
#pragma once

#include <functional>

#include "geometry/detector.hpp"

namespace aktis::config {

/// Throws InputError for a part, used or not, that contains itself, and beyond the limits on depth
/// and on placed solids. Visits each item once. `copies` tells how often an item is placed.
void check_part_limits(const Detector& detector,
                       const std::function<std::uint64_t(const Item&)>& copies);

}  // namespace aktis::config

// Reads the placements of an item's copies: from its own keys, a layout or a table.
#pragma once

#include <functional>
#include <vector>

#include "io/config/context.hpp"

namespace aktis::config {

/// `transform`, with whichever of the keys "position" and "rotation" `owner` has.
Transform read_transform(const Node& owner, Transform transform = {});

/// Placements that are made on demand, so that their number can be checked before they take memory.
struct Copies {
  std::uint64_t at_least = 1;  ///< their number; a lower bound for a cylinder with end caps
  std::function<std::vector<Transform>()> make;
};

/// The item's "placements" or "layout", moved as a whole by its "rotation" and "position". The
/// context must outlive the result.
Copies read_copies(const Node& item, Context& context);

}  // namespace aktis::config

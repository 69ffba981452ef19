// Changes the placements of a detector.
#pragma once

#include "geometry/scene/scene.hpp"

namespace aktis {

/// Returns the moves that undo them. Throws InputError, before any change, for a copy that does not
/// exist or a placement that is not valid.
std::vector<Move> apply_moves(const std::vector<Move>& moves, Detector& detector);

}  // namespace aktis

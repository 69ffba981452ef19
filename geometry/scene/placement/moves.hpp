// Changes the placements of a detector.
#pragma once

#include "geometry/scene/scene.hpp"

namespace aktis {

/// The moves that would undo these. Throws InputError for a copy that does not exist or a placement
/// that is not valid.
std::vector<Move> reverse_moves(const std::vector<Move>& moves, const Detector& detector);

/// Applies the moves, and returns those that undo them. If it throws, it has changed nothing.
std::vector<Move> apply_moves(const std::vector<Move>& moves, Detector& detector);

}  // namespace aktis

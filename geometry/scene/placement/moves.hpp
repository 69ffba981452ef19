// Changes the placements of a detector.
#pragma once

#include "geometry/scene/scene.hpp"

namespace aktis {

/// The moves that would undo these. Throws InputError for a copy that does not exist or a placement
/// that is not valid.
std::vector<Move> reverse_moves(const std::vector<Move>& moves, const Detector& detector);

/// Returns their reverse_moves, and changes nothing if that throws.
std::vector<Move> apply_moves(const std::vector<Move>& moves, Detector& detector);

}  // namespace aktis

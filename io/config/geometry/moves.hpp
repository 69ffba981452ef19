// Reads and writes the config's "moves": new placements for single copies of an item or a volume.
#pragma once

#include <string>
#include <vector>

#include "geometry/scene/scene.hpp"
#include "io/config/json/node.hpp"

namespace aktis::config {

/// The nearest rotation, if `matrix` is off by no more than printing six digits would explain. Any
/// other matrix, including an exact rotation, is returned as it is.
Rotation<double> orthonormalized_if_close(const Rotation<double>& matrix);

/// The value of a key "rotation": an axis and an angle, or a matrix.
Rotation<double> read_rotation(const Node& rotation);

/// Applies the "moves" of `item`, if it has any, to the placements of its copies.
void apply_item_moves(const Node& item, std::vector<Transform>& placements);
/// Applies the "moves" of a geometry that comes from a file.
void apply_named_moves(const Node& geometry, Detector& detector);

/// The Move::item of the one top-level item, or physical volume, that has this name. An unnamed
/// item that places a part has the part's name.
std::uint32_t find_item(const Detector& detector, const Node& geometry, const std::string& name);

/// The changes, each POINTER=JSON, that put `moves` of one item into the config of `detector`.
/// `back` has each copy's placement before its move.
std::vector<std::string> overrides_for_moves(const std::vector<Move>& moves,
                                             const std::vector<Move>& back,
                                             const Detector& detector, const Node& geometry);

}  // namespace aktis::config

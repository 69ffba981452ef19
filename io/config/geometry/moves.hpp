// New places for single copies of an item or of a physical volume, as a config holds them.
#pragma once

#include <string>
#include <vector>

#include "geometry/scene/scene.hpp"
#include "io/config/json/node.hpp"

namespace aktis::config {

/// The value of a key "rotation": an axis and an angle, or a matrix.
Rotation<double> read_rotation(const Node& rotation);

/// Applies the "moves" of `item`, if it has any, to the placements of its copies.
void apply_item_moves(const Node& item, std::vector<Transform>& placements);
/// Applies the "moves" of a geometry that comes from a file.
void apply_named_moves(const Node& geometry, Detector& detector);

/// For Move::item: the only item of the geometry's own list, or physical volume, of this name. An
/// item that places a part and has no name goes by the part's.
std::uint32_t find_item(const Detector& detector, const Node& geometry, const std::string& name);

/// The changes, each POINTER=JSON, that put `moves` of one item into the config of `detector`.
/// `back` has the placement that each of their copies has before.
std::vector<std::string> overrides_for_moves(const std::vector<Move>& moves,
                                             const std::vector<Move>& back,
                                             const Detector& detector, const Node& geometry);

}  // namespace aktis::config

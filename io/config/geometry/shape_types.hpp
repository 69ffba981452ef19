// Reads a "shape" of the config by its "type".
#pragma once

#include "io/config/geometry/shapes.hpp"

namespace aktis::config {

/// `list` holds the mesh files of a boolean's operands.
ShapeFactory read_shape(const Node& shape, ShapeList& list, MeshUse use);

/// The key "tolerance" is valid, though exact shapes have no use for it.
void read_tolerance(const Node& owner);

/// A primitive if the tree is one about its origin, or else a CSG solid. Throws InputError with no
/// `where` if it is empty.
Shape evaluated(CsgNode tree);

}  // namespace aktis::config

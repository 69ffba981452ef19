// The value of an item's "shape".
#pragma once

#include <functional>

#include "geometry/shapes/tessellation/revolve.hpp"
#include "io/config/geometry/mesh_files.hpp"

namespace aktis::limits {
inline constexpr double wires = 1e7;  ///< in one plane
}  // namespace aktis::limits

namespace aktis::config {

/// Makes a shape whose keys have been read. It throws InputError if they do not fit together.
using ShapeFactory = std::function<Shape()>;

ShapeFactory read_shape(const Node& node, MeshUse use, MeshFiles& meshes);

/// A list of [r, z].
Profile read_profile(const Node& node);
/// The key "tolerance" of `owner`.
Tolerance read_tolerance(const Node& owner, Tolerance fallback = {});

}  // namespace aktis::config

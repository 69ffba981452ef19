// Recognises the exact primitives.
#pragma once

#include <optional>

#include "io/gdml/solids/csg_tree.hpp"
#include "io/gdml/solids/solid_converter.hpp"

namespace aktis::solids {

/// The box, sphere or tube that a leaf is, if any. A Revolved must be canonical.
std::optional<ConvertedSolid> as_primitive(const CsgNode& leaf);

/// The box that a closed mesh is, if any.
std::optional<ConvertedSolid> as_box(const Mesh& mesh);

}  // namespace aktis::solids

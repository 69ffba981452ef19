// Recognises the exact primitives.
#pragma once

#include <optional>

#include "io/gdml/solids/csg_tree.hpp"
#include "io/gdml/solids/solid_converter.hpp"

namespace aktis::solids {

/// The box, sphere or tube that a leaf is, if any. A Turned must come from on_its_axis.
std::optional<ConvertedSolid> as_primitive(const Form& leaf);

/// The box that a closed mesh is, if any.
std::optional<ConvertedSolid> as_box(const Mesh& mesh);

}  // namespace aktis::solids

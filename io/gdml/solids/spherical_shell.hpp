// Parts of spheres. A mirror or a lens is a small patch, and gets more segments than other circles.
#pragma once

#include "io/gdml/solids/csg_tree.hpp"

namespace aktis::solids {

Revolved revolved_from(const SphericalShell& shell, int segments);

/// Refines a SphericalShell leaf for the patch of it that shows in `coarse`, a mesh of the whole
/// solid. Returns whether it changed.
bool refine_shell(CsgNode& leaf, const Mesh& coarse, int segments);

}  // namespace aktis::solids

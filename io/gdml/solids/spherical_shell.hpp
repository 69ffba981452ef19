// Parts of spheres. A mirror or a lens is a small patch, and gets more segments than other circles.
#pragma once

#include "io/gdml/solids/csg_tree.hpp"

namespace aktis::solids {

Turned turned_from(const Ball& ball, int segments);

/// Refines a Ball leaf for the patch of it that shows in `coarse`, a mesh of the whole solid.
/// Returns whether it changed.
bool refine_ball(Form& leaf, const Mesh& coarse, int segments);

}  // namespace aktis::solids

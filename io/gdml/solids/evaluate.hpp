// Evaluates a form.
#pragma once

#include <optional>

#include "io/gdml/solids/csg_tree.hpp"
#include "io/gdml/solids/solid_converter.hpp"

namespace aktis::solids {

struct Realised {
  Mesh mesh;  ///< in the root's frame; without triangles if the solid is empty
  std::optional<ConvertedSolid> primitive;  ///< the same solid, without facets
  double growth = 0;  ///< how far operands were grown, in mm, to part or join where they touched
  bool coarsened = false;  ///< slender operands got fewer segments
  std::string flaw{};      ///< where the mesh touches itself, if it does
};

/// Throws InputError with no `where`.
Realised realise(Form form, int segments);

}  // namespace aktis::solids

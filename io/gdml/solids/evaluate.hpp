// Evaluates a CSG tree to a mesh, and to an exact primitive where it is one.
#pragma once

#include <optional>

#include "io/gdml/solids/csg_tree.hpp"
#include "io/gdml/solids/solid_converter.hpp"

namespace aktis::solids {

struct EvaluatedSolid {
  Mesh mesh;  ///< in the root's frame; without triangles if the solid is empty
  std::optional<ConvertedSolid> primitive;  ///< the same solid, without facets
  double growth = 0;  ///< how far operands were grown, in mm, to part or join where they touched
  bool coarsened = false;  ///< slender operands got fewer segments
  std::string flaw{};      ///< where the mesh touches itself, if it does
};

/// Throws InputError with no `where`.
EvaluatedSolid evaluate_solid(CsgNode csg, int segments);

/// The box, sphere or tube that a leaf is, if any. A Revolved must be canonical.
std::optional<ConvertedSolid> as_primitive(const CsgNode& leaf);

/// The box that a closed mesh is, if any.
std::optional<ConvertedSolid> as_box(const Mesh& mesh);

}  // namespace aktis::solids

// The stages of SolidConverter: reading Geant4's solid into a CSG tree, evaluating that to a mesh
// and perhaps an exact primitive, and comparing the mesh with the solid.
#pragma once

#include <optional>

#include "io/gdml/solids/solid_converter.hpp"

namespace aktis::solids {

/// solid "NAME", for messages.
std::string name_of(const G4VSolid& solid);

/// Throws InputError, calling the mesh `name`, with the place of a fault.
void require_closed(const Mesh& mesh, const std::string& name);

/// The solid's tree. Throws InputError with no `where`, and warns of repairs to tessellated solids.
CsgNode read_solid(const G4VSolid& solid, const Affine& placement, int segments,
                   Warnings& warnings);

/// The part of read_solid for Geant4's own solids that are not made of others; nothing for the
/// rest.
std::optional<CsgNode> read_leaf(const G4VSolid& solid, int segments, Warnings& warnings);

/// Whether a solid is made of others or of facets. Parameterisations cannot change those, and
/// Geant4 has no formula for their volumes.
bool is_composite(const G4VSolid& solid);

struct EvaluatedSolid {
  Mesh mesh;  ///< in the root's frame; without triangles if the solid is empty
  std::optional<ConvertedSolid> primitive;  ///< the same solid, without facets
  double growth = 0;  ///< how far operands were grown, in mm, to part or join where they touched
  bool coarsened = false;  ///< slender operands got fewer segments
  std::string flaw{};      ///< where the mesh touches itself, if it does
};

/// Throws InputError with no `where`.
EvaluatedSolid evaluate_solid(CsgNode csg, int segments);

/// Describes a difference between the solid, or its image under z -> -z, and its closed mesh that
/// the mesh's errors do not explain. `bounds` hold the true solid.
std::optional<std::string> find_mismatch(const G4VSolid& solid, bool mirrored, const Mesh& mesh,
                                         const Bounds& bounds);

}  // namespace aktis::solids

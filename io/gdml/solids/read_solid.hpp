// Reads Geant4's solids.
#pragma once

#include "core/base/error.hpp"
#include "io/gdml/solids/csg_tree.hpp"

class G4VSolid;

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

}  // namespace aktis::solids

// Reads Geant4's solids into CSG trees.
#pragma once

#include <optional>
#include <string>

#include "core/base/error.hpp"
#include "geometry/shapes/csg/csg.hpp"

class G4VSolid;

namespace aktis::solids {

/// solid "NAME", for messages.
std::string name_of(const G4VSolid& solid);

/// The solid's tree, in which only the leaves have placements. `segments` is for twisted solids.
/// Throws InputError with no `where`, and warns of repairs to tessellated solids.
CsgNode read_solid(const G4VSolid& solid, const Affine& placement, int segments,
                   Warnings& warnings);

/// The part of read_solid for Geant4's own solids that are not made of others; nothing for the
/// rest.
std::optional<CsgNode> read_leaf(const G4VSolid& solid, int segments, Warnings& warnings);

/// Whether a solid is made of others or of facets. Parameterisations cannot change those.
bool is_composite(const G4VSolid& solid);

}  // namespace aktis::solids

// Turns Geant4's solids into shapes.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <unordered_map>

#include "core/base/error.hpp"
#include "io/gdml/solids/csg_tree.hpp"

class G4VSolid;

namespace aktis {

struct ConvertedSolid {
  /// Null for a solid without volume. A mesh is closed, welded and wound outwards.
  std::shared_ptr<const Shape> shape;
  /// From the shape's frame to the solid's; a true rotation.
  Transform placement;
};

class SolidConverter {
 public:
  /// Every circle gets `segments`, a multiple of 4 from 8 to limits::segments, so that coaxial
  /// solids share their angles. `warnings` must outlive the converter.
  explicit SolidConverter(Warnings& warnings, int segments = default_segments);

  /// The solid with the dimensions that it has now, which a parameterisation may have changed
  /// since the last call; if `mirrored`, its image under z -> -z. The same request gives the same
  /// `shape` pointer, as may another solid that is identical. Solids must outlive the converter.
  /// Throws InputError, with no `where`, that names the solid.
  ConvertedSolid convert(const G4VSolid& solid, bool mirrored = false);

 private:
  ConvertedSolid cached(const G4VSolid& solid, bool mirrored);
  /// Evaluates the solid's tree, and compares the result with what Geant4 says of the solid.
  ConvertedSolid checked(const G4VSolid& solid, bool mirrored, solids::CsgNode csg);
  /// Gives each warning once.
  void warn(const Diagnostic& warning);

  Warnings& warnings_;
  int segments_;
  std::set<std::string> given_;
  std::map<std::pair<const G4VSolid*, bool>, ConvertedSolid> by_solid_;
  std::unordered_map<std::string, ConvertedSolid> by_tree_;
};

}  // namespace aktis

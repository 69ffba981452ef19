// Turns Geant4's solids into shapes.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <unordered_map>

#include "core/base/error.hpp"
#include "geometry/shapes/shape.hpp"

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
  /// Twisted solids are meshed as finely as a circle of `segments`, a multiple of 4 from 8 to
  /// limits::segments. `warnings` must outlive the converter.
  explicit SolidConverter(Warnings& warnings, int segments = default_segments);

  /// The solid with the dimensions that it has now, which a parameterisation may have changed
  /// since the last call; if `mirrored`, its image under z -> -z. The same request gives the same
  /// `shape` pointer, as may another solid that is identical. Solids must outlive the converter.
  /// Throws InputError, with no `where`, that names the solid.
  ConvertedSolid convert(const G4VSolid& solid, bool mirrored = false);

 private:
  ConvertedSolid cached(const G4VSolid& solid, bool mirrored);

  Warnings& warnings_;
  int segments_;
  std::set<std::string> given_;  ///< the warnings, which are each given once
  std::map<std::pair<const G4VSolid*, bool>, ConvertedSolid> by_solid_;
  std::unordered_map<std::string, ConvertedSolid> by_tree_;
};

}  // namespace aktis

// Turns Geant4's solids into shapes.
#pragma once

#include <memory>

#include "core/base/error.hpp"
#include "core/math/transform.hpp"
#include "geometry/shapes/shape.hpp"
#include "geometry/shapes/tessellation/segments.hpp"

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
  SolidConverter(const SolidConverter&) = delete;
  SolidConverter& operator=(const SolidConverter&) = delete;
  ~SolidConverter();

  /// The solid with the dimensions that it has now, which a parameterisation may have changed
  /// since the last call; if `mirrored`, its image under z -> -z. The same request gives the same
  /// `shape` pointer, as may another solid that is identical. Solids must outlive the converter.
  /// Throws InputError, with no `where`, that names the solid.
  ConvertedSolid convert(const G4VSolid& solid, bool mirrored = false);

 private:
  class Cache;

  std::unique_ptr<Cache> cache_;
};

}  // namespace aktis

// Finds the shape that traces a CSG tree fastest.
#pragma once

#include <optional>

#include "geometry/shapes/shape.hpp"

namespace aktis {

struct PlacedShape {
  Shape shape;
  Transform placement{};  ///< from the shape's frame to the tree's; a true rotation
};

/// A Box, Sphere or Tube where the solid is one within the flush distance; else a Mesh for a lone
/// mesh, and a CsgSolid for all the rest. Nothing for an empty solid. Throws as CsgSolid does.
std::optional<PlacedShape> simplified(CsgNode tree);

/// Converts to degrees. An angle that is within rounding of a round figure becomes that figure.
double to_round_degrees(double radians);

}  // namespace aktis

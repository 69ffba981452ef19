// The shapes that photons are traced against: meshes, and primitives without facets. Primitives
// are centred on their own origin, and their sizes are positive.
#pragma once

#include <cstdint>
#include <variant>

#include "geometry/mesh/mesh.hpp"

namespace aktis {

struct Box {
  Vec3d size;
};

struct Sphere {
  double radius = 0;
};

/// A cylinder along z; hollow with an inner radius, and a sector with a sweep below 360 degrees.
struct Tube {
  double radius = 0;
  double height = 0;
  double inner_radius = 0;  ///< below the radius
  double start_angle = 0;   ///< from +x towards +y
  double sweep_angle = 360;
};

/// Parallel round wires whose axes lie in the plane z = 0, cut off at the rectangle
/// |x| <= width / 2, |y| <= height / 2. They run at `angle` from +x towards +y, and wire k passes
/// the origin at the signed distance offset + k pitch, counted to the left of that direction.
struct Wires {
  double width = 0, height = 0;
  double radius = 0;
  double pitch = 0;  ///< more than twice the radius
  double angle = 0;
  double offset = 0;
};

using Shape = std::variant<Mesh, Box, Sphere, Tube, Wires>;

}  // namespace aktis

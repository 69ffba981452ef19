// Solids with flat faces, which are traced as meshes. Each is centred on its origin, with its
// height along z, and its mesh is closed, welded and wound outwards. Bad input throws InputError
// with no `where`.
#pragma once

#include "geometry/shapes/tessellation/outline.hpp"

namespace aktis {

/// Joins two rectangles, given by their full sizes in x and y. A size of 0 makes a wedge or a
/// pyramid.
struct Trapezoid {
  Point2 bottom, top;
  double height = 0;
};

/// A polygon in x and y, convex or not, in either direction; it is not recentred.
struct Extrusion {
  Outline polygon;
  double height = 0;
};

/// A regular prism with a corner on +x; hollow with an inner radius.
struct Prism {
  int sides = 0;
  double radius = 0;  ///< to the corners, like the inner radius
  double height = 0;
  double inner_radius = 0;
};

Mesh make_mesh(const Trapezoid& trapezoid);
Mesh make_mesh(const Extrusion& extrusion);
Mesh make_mesh(const Prism& prism);

}  // namespace aktis

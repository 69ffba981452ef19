// Stands in for boolean.cpp in a build without CGAL.
#include "geometry/shapes/booleans/boolean.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis {

bool booleans_available() { return false; }

Mesh evaluate(const MeshBoolean& /*boolean*/, Tolerance /*tolerance*/) {
  refuse_shape(
      "union, subtraction and intersection need CGAL, and this Aktis was built without it; build "
      "with -DAKTIS_ENABLE_CGAL=ON, or give the shape as a mesh file");
}

Evaluation evaluate_leniently(const MeshBoolean& boolean, Tolerance tolerance) {
  return {evaluate(boolean, tolerance), {}};
}

}  // namespace aktis

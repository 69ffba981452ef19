#include "geometry/shapes/tessellate.hpp"

#include <algorithm>

#include "core/math/transform.hpp"
#include "geometry/shapes/tessellation/meshed_solids.hpp"
#include "geometry/shapes/tessellation/revolve.hpp"

namespace aktis {

Mesh tessellate(const Box& box) {
  const Point2 base{box.size.x, box.size.y};
  return make_mesh(Trapezoid{base, base, box.size.z});
}

Mesh tessellate(const Sphere& sphere, int segments) {
  const int bands = std::max(2, (segments + 1) / 2);
  Profile meridian;
  for (int k = 0; k <= bands; ++k) {
    const auto [sin, cos] = sincos_degrees(180.0 * k / bands);
    meridian.push_back({sphere.radius * sin, 0 - sphere.radius * cos});
  }
  Mesh mesh = sweep_solid(meridian, {segments, {}});
  mesh.facet_error += sagitta(sphere.radius, 2 * bands);
  return mesh;
}

Mesh tessellate(const Tube& tube, int segments) {
  const double inner = tube.inner_radius, outer = tube.radius, z = tube.height / 2;
  return sweep_solid({{inner, -z}, {outer, -z}, {outer, z}, {inner, z}},
                     {segments, {tube.start_angle, tube.sweep_angle}, true});
}

}  // namespace aktis

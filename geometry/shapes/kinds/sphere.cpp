#include "geometry/shapes/kinds/sphere.hpp"

#include "geometry/shapes/csg/csg.hpp"
#include "geometry/shapes/float_estimate.hpp"
#include "geometry/shapes/require.hpp"
#include "geometry/shapes/solid_face.hpp"
#include "geometry/shapes/tessellation/revolve.hpp"

namespace aktis {

bool Sphere::is_valid() const { return is_size(radius); }

Mesh Sphere::tessellate(int segments) const {
  const int bands = std::max(2, (segments + 1) / 2);
  Outline meridian;
  for (int k = 0; k <= bands; ++k) {
    const auto [sin, cos] = sincos_degrees(180.0 * k / bands);
    meridian.push_back({radius * sin, 0 - radius * cos});
  }
  Mesh mesh = sweep_solid(meridian, {segments, {}});
  mesh.facet_error += sagitta(radius, 2 * bands);
  return mesh;
}

CsgNode Sphere::as_operand() const {
  return {Revolved{{{elliptic_arc({0, -radius}, {0, radius}, {}, {radius, radius}, true)}}}};
}

FloatPrimitive Sphere::Prepared::float_estimate(float pad) const {
  return FloatPrimitive::of(FloatPrimitive::Form::sphere, half, pad, radius);
}

std::vector<SolidFace> Sphere::Prepared::faces() const {
  return {{0, 0, SphereSurface{radius}, {Prepared{half, radius, radius}, {}}, surface_point()}};
}

Bounds Sphere::Prepared::bounds() const { return {-half, half}; }

Bounds Sphere::Prepared::placed_bounds(const Transform& placement) const {
  return bounds().shifted(placement.position);
}

Interval Sphere::Prepared::distances_from(const Vec3d& point) const {
  const double r = norm(point);
  return {std::max({r - radius, inner_radius - r, 0.0}), r + radius};
}

Interval Sphere::Prepared::distances_from_z_axis(const Transform& placement) const {
  const double r = norm(without_z(placement.position));
  return {r - radius, r + radius};
}

}  // namespace aktis

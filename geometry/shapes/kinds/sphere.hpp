// The full sphere, which has one face.
#pragma once

#include "geometry/shapes/kind.hpp"

namespace aktis {

struct Sphere {
  double radius = 0;

  static constexpr std::size_t file_code = 2;
  template <class Self, class Each>
  static void fields(Self& sphere, Each& each) {
    each(sphere.radius);
  }
  bool is_valid() const;
  static bool is_convex() { return true; }
  Mesh tessellate(int segments) const;
  CsgNode as_operand() const;

  struct Prepared {
    Vec3d half;
    double radius;
    double inner_radius = 0;  ///< 0 for the solid; the radius for the shell that bounds its face

    AKTIS_FUNCTION void intersect(FirstHit& ray) const {
      ray.test_round(0, ray.origin, ray.direction, radius, false,
                     [](const Vec3d&) { return FirstHit::far; });
    }

    AKTIS_FUNCTION double depth(const Vec3d& p) const { return radius - norm(p); }

    FloatPrimitive float_estimate(float pad) const;
    static int face_count() { return 1; }
    std::vector<SolidFace> faces() const;
    Vec3d surface_point() const { return {radius, 0, 0}; }
    double volume() const { return 8 * radius * radius * radius * pi / 6; }
    Bounds bounds() const;
    Bounds placed_bounds(const Transform& placement) const;
    double support(const Vec3d& /*direction*/) const { return radius; }
    Interval distances_from(const Vec3d& point) const;
    Interval distances_from_z_axis(const Transform& placement) const;
  };

  Prepared prepare() const { return {{radius, radius, radius}, radius}; }
};

}  // namespace aktis

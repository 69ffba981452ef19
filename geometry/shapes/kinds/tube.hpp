// A cylinder along z. It is hollow with an inner radius, and a sector with a sweep below 360
// degrees.
#pragma once

#include "geometry/shapes/kind.hpp"

namespace aktis {

struct Tube {
  double radius = 0;
  double height = 0;
  double inner_radius = 0;  ///< below the radius
  double start_angle = 0;   ///< from +x towards +y
  double sweep_angle = 360;

  static constexpr std::size_t file_code = 3;
  template <class Self, class Each>
  static void fields(Self& tube, Each& each) {
    each(tube.radius, tube.height, tube.inner_radius, tube.start_angle, tube.sweep_angle);
  }
  bool is_valid() const;
  bool is_convex() const { return inner_radius <= 0 && sweep_angle >= 360; }
  Mesh tessellate(int segments) const;
  CsgNode as_operand() const;

  struct Prepared {
    /// Face numbers. A sector has two cuts, and the two ends are numbered like those of a box.
    static constexpr int wall = 0, bore = 1, cuts = 2, ends = 4;

    Vec3d half;
    double radius, inner_radius;
    Sector sector;

    /// How far a point lies within the range of radii.
    AKTIS_FUNCTION double ring_margin(const Vec3d& p) const {
      const double r = std::sqrt(std::fma(p.x, p.x, p.y * p.y));
      return inner_radius > 0 ? min(radius - r, r - inner_radius) : radius - r;
    }

    AKTIS_FUNCTION void intersect(FirstHit& ray) const {
      const Vec3d o{ray.origin.x, ray.origin.y, 0};
      const Vec3d d{ray.direction.x, ray.direction.y, 0};
      AKTIS_NO_UNROLL
      for (int face = 0; face < (inner_radius > 0 ? 2 : 1); ++face) {
        ray.test_round(
            face, o, d, face == wall ? radius : inner_radius, face == bore,
            [&](const Vec3d& p) { return min(half.z - std::abs(p.z), sector.margin(p)); });
      }
      ray.test_slab(half, 2, [&](const Vec3d& p) { return min(ring_margin(p), sector.margin(p)); });
      AKTIS_NO_UNROLL
      for (int side = -1; side <= 1 && sector.sweep < 360; side += 2) {
        const SinCos angle = side < 0 ? sector.start : sector.end;
        ray.test_plane(cuts + (side + 1) / 2, {-side * angle.sin, side * angle.cos, 0}, 0,
                       [&](const Vec3d& p) {
                         const double r = std::fma(p.x, angle.cos, p.y * angle.sin);
                         return min(half.z - std::abs(p.z), min(radius - r, r - inner_radius));
                       });
      }
    }

    AKTIS_FUNCTION double depth(const Vec3d& p) const {
      return min(half.z - std::abs(p.z), min(ring_margin(p), sector.margin(p)));
    }

    FloatPrimitive float_estimate(float pad) const;
    static int face_count() { return 6; }
    std::vector<SolidFace> faces() const;
    Vec3d surface_point() const {
      return {radius * sector.start.cos, radius * sector.start.sin, 0};
    }
    double volume() const;
    Bounds bounds() const;
    Bounds placed_bounds(const Transform& placement) const;
    double support(const Vec3d& direction) const;
    Interval distances_from(const Vec3d& point) const;
    Interval distances_from_z_axis(const Transform& placement) const;
  };

  Prepared prepare() const;
};

}  // namespace aktis

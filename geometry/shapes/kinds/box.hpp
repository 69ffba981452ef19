// The box. Its faces are numbered 2 * axis, plus 1 on the positive side.
#pragma once

#include "geometry/shapes/kind.hpp"

namespace aktis {

struct Box {
  Vec3d size;

  static constexpr std::size_t file_code = 1;
  template <class Self, class Each>
  static void fields(Self& box, Each& each) {
    each(box.size);
  }
  bool is_valid() const;
  static bool is_convex() { return true; }
  Mesh tessellate(int segments) const;
  CsgNode as_operand() const;

  struct Prepared {
    Vec3d half;

    AKTIS_FUNCTION void intersect(FirstHit& ray) const {
      AKTIS_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        ray.test_slab(half, axis, [&](const Vec3d& p) {
          const Vec3d margins = box_margins(half, p);
          return min(margins[(axis + 1) % 3], margins[(axis + 2) % 3]);
        });
      }
    }

    AKTIS_FUNCTION double depth(const Vec3d& p) const {
      const Vec3d margins = box_margins(half, p);
      return min(min(margins.x, margins.y), margins.z);
    }

    FloatPrimitive float_estimate(float pad) const;
    static int face_count() { return 6; }
    SolidFace face(int number) const;
    std::vector<SolidFace> faces() const;
    Vec3d surface_point() const { return {half.x, 0, 0}; }
    double volume() const { return 8 * half.x * half.y * half.z; }
    Bounds bounds() const;
    Bounds placed_bounds(const Transform& placement) const;
    double support(const Vec3d& direction) const;
    Interval distances_from(const Vec3d& point) const;
    Interval distances_from_z_axis(const Transform& placement) const;
  };

  Prepared prepare() const { return {0.5 * size}; }
};

}  // namespace aktis

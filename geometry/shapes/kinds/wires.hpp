// A plane of parallel round wires, whose axes lie in z = 0 and are cut off at the rectangle
// |x| <= width / 2, |y| <= height / 2. They run at `angle` from +x towards +y, and wire k passes
// the origin at the signed distance offset + k pitch, counted to the left of that direction.
#pragma once

#include <cstdint>

#include "geometry/shapes/kinds/box.hpp"

namespace aktis {

struct Wires {
  double width = 0, height = 0;
  double radius = 0;
  double pitch = 0;  ///< more than twice the radius
  double angle = 0;
  double offset = 0;

  static constexpr std::size_t file_code = 4;
  template <class Self, class Each>
  static void fields(Self& wires, Each& each) {
    each(wires.width, wires.height, wires.radius, wires.pitch, wires.angle, wires.offset);
  }
  bool is_valid() const;
  static bool is_convex() { return false; }
  /// The mesh of the slab that the wires lie in.
  Mesh tessellate(int segments) const { return Box{2.0 * prepare().half}.tessellate(segments); }
  CsgNode as_operand() const;

  // Primitive calls each kind through its own type, so hiding the members of the box is safe.
  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method)
  /// Set-up treats the wires as their slab, so its bounds, faces and distances are those of a box.
  struct Prepared : Box::Prepared {
    /// The round faces of all wires have this number, and their cut ends those of the slab's sides.
    static constexpr int round_face = 4;

    double radius, pitch, offset;
    SinCos direction;

    /// A vector's component across the wires.
    AKTIS_FUNCTION double across(const Vec3d& a) const {
      return std::fma(a.y, direction.cos, -a.x * direction.sin);
    }

    /// How far a point lies within the nearest wire, were that endless.
    AKTIS_FUNCTION double wire_margin(const Vec3d& p) const {
      const double v = across(p) - offset;
      const double off_axis = std::fma(-std::rint(v / pitch), pitch, v);
      return radius - std::sqrt(std::fma(off_axis, off_axis, p.z * p.z));
    }

    /// Tests only the wires that the ray passes while it is within the slab, in order.
    AKTIS_FUNCTION void intersect(FirstHit& ray) const {
      double from = ray.after, to = FirstHit::far;
      bool near_rim = false;
      AKTIS_UNROLL
      for (int axis = 2; axis >= 0; --axis) {
        const double d = ray.direction[axis];
        const double inverse = 1 / (std::abs(d) > 1e-30 ? d : 1e-30);
        const double middle = -ray.origin[axis] * inverse;
        const double reach = (half[axis] + 4 * ray.rounding) * std::abs(inverse);
        near_rim = near_rim || (axis < 2 && (middle - reach >= from || middle + reach <= to));
        from = max(from, middle - reach);
        to = min(to, middle + reach);
      }
      if (from > to) return;
      const auto rim_margin = [&](const Vec3d& p, int axis) {
        return half[axis] - std::abs(p[axis]);
      };
      const auto in_rim = [&](const Vec3d& p) { return min(rim_margin(p, 0), rim_margin(p, 1)); };

      const Vec3d left{-direction.sin, direction.cos, 0};
      const double v = across(ray.origin) - offset;
      const double slope = across(ray.direction);
      const double first = std::rint(std::fma(from, slope, v) / pitch);
      const double last = std::rint(std::fma(to, slope, v) / pitch);
      const auto count = static_cast<std::int64_t>(std::abs(last - first));
      AKTIS_NO_UNROLL
      for (std::int64_t i = 0; i <= count && ray.t == FirstHit::far; ++i) {
        const double wire = first + static_cast<double>(last < first ? -i : i);
        ray.test_round(round_face, fma(std::fma(-wire, pitch, v), left, {0, 0, ray.origin.z}),
                       fma(slope, left, {0, 0, ray.direction.z}), radius, false, in_rim);
      }
      AKTIS_NO_UNROLL
      for (int axis = 0; axis < 2 && near_rim; ++axis) {
        ray.test_slab(half, axis,
                      [&](const Vec3d& p) { return min(rim_margin(p, 1 - axis), wire_margin(p)); });
      }
    }

    AKTIS_FUNCTION double depth(const Vec3d& p) const {
      const Vec3d margins = box_margins(half, p);
      return min(min(margins.x, margins.y), wire_margin(p));
    }

    FloatPrimitive float_estimate(float pad) const;
    std::vector<SolidFace> faces() const;
    double volume() const { return Box::Prepared::volume() * pi * radius / (2 * pitch); }

    /// True if the other wires are parallel, of the same pitch, and lie between these untouched.
    bool interleaves(const Prepared& other, const Transform& other_to_this, double tolerance) const;
  };
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

  Prepared prepare() const;
};

}  // namespace aktis

#include "geometry/shapes/kinds/box.hpp"

#include "geometry/shapes/csg/csg.hpp"
#include "geometry/shapes/float_estimate.hpp"
#include "geometry/shapes/require.hpp"
#include "geometry/shapes/solid_face.hpp"
#include "geometry/shapes/tessellation/polyhedra.hpp"

namespace aktis {

bool Box::is_valid() const { return is_size(size.x) && is_size(size.y) && is_size(size.z); }

Mesh Box::tessellate(int /*segments*/) const {
  return make_mesh(Trapezoid{{size.x, size.y}, {size.x, size.y}, size.z});
}

CsgNode Box::as_operand() const { return {tessellate(0)}; }

FloatPrimitive Box::Prepared::float_estimate(float pad) const {
  return FloatPrimitive::of(FloatPrimitive::Form::box, half, pad);
}

SolidFace Box::Prepared::face(int number) const {
  constexpr Vec3d axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  const auto half_along = [&](int axis) { return half[axis % 3] * axes[axis % 3]; };
  const int axis = number / 2;
  const double sign = number % 2 == 0 ? -1 : 1;
  const Vec3d middle = sign * half_along(axis);
  const Vec3d u = sign * half_along(axis + 1), v = half_along(axis + 2);
  return {number,
          axis,
          PlaneSurface{sign * axes[axis], half[axis]},
          {Prepared{half - half_along(axis)}, {{}, middle}},
          middle,
          {middle - u - v, middle + u - v, middle + u + v, middle - u + v}};
}

std::vector<SolidFace> Box::Prepared::faces() const {
  return {face(0), face(1), face(2), face(3), face(4), face(5)};
}

Bounds Box::Prepared::bounds() const { return {-half, half}; }

Bounds Box::Prepared::placed_bounds(const Transform& placement) const {
  return bounds().transformed(placement);
}

double Box::Prepared::support(const Vec3d& direction) const {
  return dot(absolute(direction), half);
}

Interval Box::Prepared::distances_from(const Vec3d& point) const {
  return {bounds().distance(point), norm(absolute(point) + half)};
}

Interval Box::Prepared::distances_from_z_axis(const Transform& placement) const {
  const Patch patch{*this, placement};
  const Vec3d length = half.z * without_z(patch.axis(2));
  double farthest = 0;
  for (const double x : {-half.x, half.x}) {
    for (const double y : {-half.y, half.y}) {
      const Vec3d middle = without_z(placement.to_outer({x, y, 0}));
      farthest = std::max({farthest, norm(middle + length), norm(middle - length)});
    }
  }
  const Vec3d on_axis = placement.to_local({0, 0, placement.position.z});
  const Vec3d nearest = placement.to_outer(lowest(highest(on_axis, -half), half));
  return {std::max(0.0, least_distance_from_z_axis(patch, without_z(nearest))), farthest};
}

}  // namespace aktis

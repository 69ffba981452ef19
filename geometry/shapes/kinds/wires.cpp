#include "geometry/shapes/kinds/wires.hpp"

#include "geometry/shapes/csg/csg.hpp"
#include "geometry/shapes/float_estimate.hpp"
#include "geometry/shapes/require.hpp"
#include "geometry/shapes/solid_face.hpp"

namespace aktis {

bool Wires::is_valid() const {
  return is_size(width) && is_size(height) && is_size(radius) && is_size(pitch) &&
         pitch > 2 * radius && is_coordinate(angle) && is_coordinate(offset);
}

Wires::Prepared Wires::prepare() const {
  // Far within any tolerance, and enough that a wire which is tangent to the rim leaves no sliver.
  const double trim = std::min({1e-7, 1e-3 * width, 1e-3 * height});
  return {{{width / 2 - trim, height / 2 - trim, radius}},
          radius,
          pitch,
          std::remainder(offset, pitch),
          sincos_degrees(angle)};
}

CsgNode Wires::as_operand() const { return {tessellate(0)}; }

FloatPrimitive Wires::Prepared::float_estimate(float pad) const {
  FloatPrimitive result = FloatPrimitive::of(FloatPrimitive::Form::wires, half, pad, radius);
  result.pitch = static_cast<float>(pitch);
  result.per_pitch = static_cast<float>(1 / pitch);
  result.offset = static_cast<float>(offset);
  result.cos = static_cast<float>(direction.cos);
  result.sin = static_cast<float>(direction.sin);
  return result;
}

std::vector<SolidFace> Wires::Prepared::faces() const {
  std::vector<SolidFace> result = Box::Prepared::faces();
  for (SolidFace& face : result) face.outline.clear();  // the slab's faces are not real
  return result;
}

bool Wires::Prepared::interleaves(const Prepared& other, const Transform& other_to_this,
                                  double tolerance) const {
  const auto [sin, cos] = other.direction;
  const Vec3d run = other_to_this.rotation * Vec3d{cos, sin, 0};
  const Vec3d left = other_to_this.rotation * Vec3d{-sin, cos, 0};
  const double drift = norm(other.half) * (std::abs(across(run)) + std::abs(run.z) +
                                           std::abs(left.z) + std::abs(other.pitch / pitch - 1));
  return -wire_margin(fma(other.offset, left, other_to_this.position)) >
         other.radius + drift + tolerance;
}

}  // namespace aktis

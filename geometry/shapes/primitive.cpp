#include "geometry/shapes/primitive.hpp"

#include "geometry/shapes/faces/boundary.hpp"
#include "geometry/shapes/float_estimate.hpp"
#include "geometry/shapes/solid_face.hpp"

namespace aktis {

FloatPrimitive Primitive::float_estimate(float pad) const {
  return visit([&](const auto& solid) { return solid.float_estimate(pad); });
}

int Primitive::face_count() const {
  return visit([](const auto& solid) { return solid.face_count(); });
}

std::vector<SolidFace> Primitive::faces() const {
  return visit([](const auto& solid) { return solid.faces(); });
}

Vec3d Primitive::surface_point() const {
  return visit([](const auto& solid) { return solid.surface_point(); });
}

double Primitive::volume() const {
  return visit([](const auto& solid) { return solid.volume(); });
}

Bounds Primitive::bounds() const {
  return visit([](const auto& solid) { return solid.bounds(); });
}

Bounds Primitive::placed_bounds(const Transform& placement) const {
  return visit([&](const auto& solid) { return solid.placed_bounds(placement); });
}

double Primitive::support(const Vec3d& direction) const {
  return visit([&](const auto& solid) { return solid.support(direction); });
}

Interval Primitive::distances_from(const Vec3d& point) const {
  return visit([&](const auto& solid) { return solid.distances_from(point); });
}

Interval Primitive::distances_from_z_axis(const Transform& placement) const {
  return visit([&](const auto& solid) { return solid.distances_from_z_axis(placement); });
}

Primitive make_primitive(const Shape& shape) {
  return visit_kind(shape, [](const auto& kind) { return Primitive(kind.prepare()); });
}

Mesh tessellate(const Shape& shape, int segments) {
  if (const auto* mesh = std::get_if<Mesh>(&shape)) return *mesh;
  if (const auto* csg = std::get_if<CsgSolid>(&shape)) return csg->boundary().approximate(segments);
  return visit_kind(shape, [&](const auto& kind) { return kind.tessellate(segments); });
}

CsgNode as_operand(const Shape& shape) {
  if (const auto* mesh = std::get_if<Mesh>(&shape)) return {*mesh};
  if (const auto* csg = std::get_if<CsgSolid>(&shape)) return csg->tree();
  return visit_kind(shape, [](const auto& kind) { return kind.as_operand(); });
}

}  // namespace aktis

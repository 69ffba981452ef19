#include "geometry/shapes/tessellate.hpp"

namespace aktis {

Mesh tessellate(const Shape& shape, int segments) {
  if (const auto* mesh = std::get_if<Mesh>(&shape)) return *mesh;
  return visit_kind(shape, [&](const auto& kind) { return kind.tessellate(segments); });
}

Mesh make_mesh(const Shape& shape, Tolerance tolerance) {
  if (const auto* mesh = std::get_if<Mesh>(&shape)) return *mesh;
  return visit_kind(shape, [&](const auto& kind) { return kind.make_mesh(tolerance); });
}

}  // namespace aktis

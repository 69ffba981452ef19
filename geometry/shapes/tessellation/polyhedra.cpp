#include "geometry/shapes/tessellation/polyhedra.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "geometry/shapes/require.hpp"
#include "geometry/shapes/tessellation/revolve.hpp"

namespace aktis {
namespace {

/// Adds an anticlockwise rectangle, whose corners coincide where a size is 0.
std::array<std::uint32_t, 4> add_rectangle(Mesh& mesh, Point2 size, double z) {
  const double x = size.x / 2, y = size.y / 2;
  const std::array<Vec3d, 4> corners{{{0 - x, 0 - y, z}, {x, 0 - y, z}, {x, y, z}, {0 - x, y, z}}};
  std::array<std::uint32_t, 4> indices{};
  for (std::size_t k = 0; k < 4; ++k) {
    indices[k] =
        std::find(mesh.vertices.begin(), mesh.vertices.end(), corners[k]) - mesh.vertices.begin();
    if (indices[k] == mesh.vertices.size()) mesh.vertices.push_back(corners[k]);
  }
  return indices;
}

void add_quad(Mesh& mesh, std::uint32_t a, std::uint32_t b, std::uint32_t c, std::uint32_t d) {
  if (a != b && b != c && c != a) mesh.triangles.push_back({a, b, c});
  if (a != c && c != d && d != a) mesh.triangles.push_back({a, c, d});
}

}  // namespace

Mesh make_mesh(const Trapezoid& trapezoid) {
  const auto& [bottom, top, height] = trapezoid;
  for (const double size : {bottom.x, bottom.y, top.x, top.y}) require_not_negative(size, "a size");
  require_positive(height, "the height");
  if (bottom.x + top.x == 0 || bottom.y + top.y == 0) {
    refuse_shape("the trapezoid has no volume: one of its sizes is 0 at both ends");
  }
  Mesh mesh;
  const auto low = add_rectangle(mesh, bottom, -height / 2);
  const auto high = add_rectangle(mesh, top, height / 2);
  add_quad(mesh, low[3], low[2], low[1], low[0]);
  add_quad(mesh, high[0], high[1], high[2], high[3]);
  for (std::size_t k = 0; k < 4; ++k) {
    add_quad(mesh, low[k], low[(k + 1) % 4], high[(k + 1) % 4], high[k]);
  }
  return mesh;
}

Mesh make_mesh(const Extrusion& extrusion) {
  require_positive(extrusion.height, "the height");
  const Outline polygon = simple_polygon(extrusion.polygon, "the polygon");
  const auto n = static_cast<std::uint32_t>(polygon.size());
  Mesh mesh;
  for (const double z : {-extrusion.height / 2, extrusion.height / 2}) {
    for (const auto [x, y] : polygon) mesh.vertices.push_back({x, y, z});
  }
  for (const auto& [a, b, c] : triangulate(polygon)) {
    mesh.triangles.push_back({c, b, a});
    mesh.triangles.push_back({a + n, b + n, c + n});
  }
  for (std::uint32_t k = 0; k < n; ++k) add_quad(mesh, k, (k + 1) % n, (k + 1) % n + n, k + n);
  return mesh;
}

Mesh make_mesh(const Prism& prism) {
  if (prism.sides < 3 || prism.sides > limits::segments) {
    refuse_shape(
        fmt::format("a prism has from 3 to {} sides, not {}", limits::segments, prism.sides));
  }
  const double inner = prism.inner_radius, outer = prism.radius, z = prism.height / 2;
  require_positive(prism.height, "the height");
  if (inner >= outer) {
    refuse_shape("the inner radius, " + to_text(inner) + ", must be below the radius, " +
                 to_text(outer));
  }
  const Outline wall{{inner, -z}, {outer, -z}, {outer, z}, {inner, z}};
  return sweep_solid(simple_polygon(wall, "the prism's wall"), {prism.sides, {}, prism.sides});
}

}  // namespace aktis

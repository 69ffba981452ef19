#include "perf/meshing.hpp"

#include "core/base/error.hpp"
#include "geometry/mesh/repair.hpp"

namespace aktis::perf {

Mesh mesh_of_revolution(const CsgSolid& solid, int segments, int profile_segments) {
  const auto* revolved = std::get_if<Revolved>(&solid.tree().content);
  if (revolved == nullptr || revolved->angles.sweep < 360) {
    throw InputError("", "the benchmark can mesh only whole shapes of revolution, and no booleans");
  }
  Mesh mesh;
  const auto ring = static_cast<std::uint32_t>(segments);
  for (const Contour& contour : revolved->contours) {
    Outline profile = sampled(contour, profile_segments);
    profile.back() = contour.back().to;
    for (std::size_t row = 0; row < profile.size(); ++row) {
      const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
      for (std::uint32_t i = 0; i < ring; ++i) {
        const auto [sin, cos] = sincos_degrees(360.0 * i / ring);
        mesh.vertices.push_back({profile[row].x * cos, profile[row].x * sin, profile[row].y});
        if (row == 0) continue;
        const std::uint32_t here = first + i, next = first + (i + 1) % ring;
        mesh.triangles.push_back({here - ring, next - ring, next});
        mesh.triangles.push_back({here - ring, next, here});
      }
    }
  }
  weld_equal_vertices(mesh);
  drop_degenerate_triangles(mesh);
  return placed(std::move(mesh), solid.tree().placement);
}

}  // namespace aktis::perf

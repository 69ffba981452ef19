// Recognises the solids that are exact primitives.
#include <algorithm>

#include "io/gdml/solids/stages.hpp"

namespace aktis::solids {
namespace {

ConvertedSolid converted(Shape shape, const Transform& placement) {
  return {std::make_shared<const Shape>(std::move(shape)), placement};
}

std::optional<ConvertedSolid> as_sphere(const SphericalShell& shell, const Affine& placement) {
  if (shell.inner_radius > 0 || !shell.has_all_angles()) return {};
  const Rotation<double>& m = placement.matrix;
  const double scale = norm(m.x);
  if (std::abs(max_scale(placement) / scale - 1) + std::abs(norm(m.y) / scale - 1) +
          std::abs(norm(m.z) / scale - 1) >
      1e-12) {
    return {};
  }
  return converted(Sphere{shell.radius * (std::abs(scale - 1) < 1e-14 ? 1 : scale)},
                   {{}, placement.shift});
}

std::optional<ConvertedSolid> as_tube(const Revolved& revolved, const Affine& placement) {
  if (revolved.sides > 0 || revolved.region.size() != 1 || revolved.region[0].size() != 4 ||
      orthonormality_error(placement.matrix) > 1e-14) {
    return {};
  }
  Bounds box;
  for (const Point2 point : revolved.region[0]) box.add(Vec3d{point.x, 0, point.y});
  for (const auto [r, z] : revolved.region[0]) {
    if (std::min(r - box.lower.x, box.upper.x - r) > flush_distance) return {};
    if (std::min(z - box.lower.z, box.upper.z - z) > flush_distance) return {};
  }
  return converted(Tube{box.upper.x, box.upper.z - box.lower.z, box.lower.x, revolved.angles.start,
                        revolved.angles.sweep},
                   {placement.matrix, placement({0, 0, (box.lower.z + box.upper.z) / 2})});
}

/// The box along these axes, if every triangle lies in one of its faces.
std::optional<ConvertedSolid> as_box_along(const Mesh& mesh, const Rotation<double>& axes) {
  std::vector<Vec3d> local;
  local.reserve(mesh.vertices.size());
  for (const Vec3d& vertex : mesh.vertices) local.push_back(axes * vertex);
  const Bounds box = aktis::bounds_of(local);
  const auto faces_at = [&](std::uint32_t vertex) {
    const Vec3d low = local[vertex] - box.lower, high = box.upper - local[vertex];
    unsigned faces = 0;
    for (const double gap : {low.x, low.y, low.z, high.x, high.y, high.z}) {
      faces = 2 * faces + (gap <= flush_distance ? 1 : 0);
    }
    return faces;
  };
  for (const auto& [a, b, c] : mesh.triangles) {
    if ((faces_at(a) & faces_at(b) & faces_at(c)) == 0) return {};
  }
  return converted(Box{box.size()}, {inverse(axes), unrotate(axes, box.centre())});
}

}  // namespace

std::optional<ConvertedSolid> as_box(const Mesh& mesh) {
  if (mesh.triangles.empty()) return {};
  if (auto box = as_box_along(mesh, {})) return box;
  const Vec3d z = normalized(normal_of(mesh, mesh.triangles[0]));
  for (const TriangleIndices& triangle : mesh.triangles) {
    const Vec3d across = cross(z, normalized(normal_of(mesh, triangle)));
    if (!(norm(across) > 0.5)) continue;
    const Vec3d y = normalized(across);
    return as_box_along(mesh, {cross(y, z), y, z});
  }
  return {};
}

std::optional<ConvertedSolid> as_primitive(const CsgNode& leaf) {
  if (const auto* shell = std::get_if<SphericalShell>(&leaf.content))
    return as_sphere(*shell, leaf.placement);
  if (const auto* revolved = std::get_if<Revolved>(&leaf.content)) {
    return as_tube(*revolved, leaf.placement);
  }
  const auto* mesh = std::get_if<Mesh>(&leaf.content);
  return mesh == nullptr ? std::nullopt : as_box(placed(*mesh, leaf.placement));
}

}  // namespace aktis::solids

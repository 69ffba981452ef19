// Meshes that follow the boundary of a CSG solid. No photon is traced against them: they guide
// set-up, checks and pictures.
#include <algorithm>

#include "geometry/shapes/faces/boundary.hpp"

namespace aktis {
namespace {

/// Adds a grid of facets over a curved face: those for which `keep(point of the face)` holds.
template <class Keep>
void add_curved_facets(const FacePart& part, bool inverted, int segments, int least_steps,
                       const Keep& keep, Mesh& mesh) {
  Outline profile{part.profile().front().start};
  double sag = 0, radius = 0;
  for (const ConicBezier& whole : part.profile()) {
    ConicBezier rest = whole;
    for (int left = std::max(whole.steps(segments), least_steps); left > 0; --left) {
      const auto [piece, next] = rest.split(1.0 / left);
      sag = std::max(sag, distance_to_segment(piece.at(0.5), piece.start, piece.end));
      profile.push_back(piece.end);
      rest = next;
    }
    radius = std::max(radius, whole.support({1, 0}));
  }
  const auto [start, sweep] = part.angles();
  const int columns = std::max(static_cast<int>(std::ceil(sweep * segments / 360)), least_steps);
  sag += radius * (1 - sincos_degrees(sweep / (2 * columns)).cos);
  mesh.facet_error = std::max(mesh.facet_error, 1.01 * sag * max_scale(part.frame()));

  const bool turned = inverted != (determinant(part.frame()) < 0);
  const auto rows = static_cast<std::uint32_t>(profile.size());
  for (int column = 0; column <= columns; ++column) {
    const SinCos angle = sincos_degrees(start + sweep * column / columns);
    const SinCos middle = sincos_degrees(start + sweep * (column - 0.5) / columns);
    for (std::uint32_t row = 0; row < rows; ++row) {
      const auto last = static_cast<std::uint32_t>(mesh.vertices.size());
      mesh.vertices.push_back(part.at(profile[row], angle));
      if (row == 0 || column == 0 ||
          !keep(part.at(0.5 * (profile[row - 1] + profile[row]), middle)))
        continue;
      for (TriangleIndices t : {TriangleIndices{last - rows - 1, last - 1, last},
                                TriangleIndices{last - rows - 1, last, last - rows}}) {
        if (turned) std::swap(t[1], t[2]);
        if (norm(normal_of(mesh, t)) > 0) mesh.triangles.push_back(t);
      }
    }
  }
}

void add_flat_facets(const Boundary& boundary, const BoundaryFace& face, const FacePart& part,
                     int halvings, Mesh& mesh) {
  const ConvexPolygon& polygon = part.polygon();
  if (polygon.size() < 3 || !boundary.may_be_visible(boundary.trim_of(face), part)) return;
  if (halvings > 0) {
    for (const FacePart& half : part.halves())
      add_flat_facets(boundary, face, half, halvings - 1, mesh);
  } else if (boundary.margin(face, part.inner_point()) > 0) {
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    mesh.vertices.insert(mesh.vertices.end(), polygon.begin(), polygon.end());
    for (std::uint32_t i = 2; i < polygon.size(); ++i) {
      const TriangleIndices t{first, first + i - 1, first + i};
      if (norm(normal_of(mesh, t)) > 0) mesh.triangles.push_back(t);
    }
  }
}

}  // namespace

Mesh Boundary::approximate(int segments) const {
  Mesh mesh;
  for (const BoundaryFace& face : faces) {
    const bool trimmed = trim_of(face) != TrimNode::visible;
    const std::size_t before = mesh.triangles.size();
    if (face.part.is_flat()) {
      add_flat_facets(*this, face, face.part, trimmed ? 8 : 0, mesh);
    } else {
      const ExactSurface surface = surface_of(face);
      const auto is_visible = [&](const Vec3d& point) {
        return !trimmed || margin(face, projected_on(surface, point)) > 0;
      };
      add_curved_facets(face.part, patches[face.patch].inverted, segments, trimmed ? 8 : 1,
                        is_visible, mesh);
    }
    if (mesh.triangles.size() > before || !face.point) continue;
    // What the trim leaves is too thin for the grid, so one small facet marks it.
    const auto [u, v] = tangents(normal_at(face, *face.point));
    const double size = std::min(margin(face, *face.point), face.bounds.diagonal());
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    for (const Vec3d& corner : {u, v, -u - v})
      mesh.vertices.push_back(fma(0.5 * size, corner, *face.point));
    mesh.triangles.push_back({first, first + 1, first + 2});
  }
  return mesh;
}

Mesh approximate_part(const FacePart& part, int segments) {
  Mesh mesh;
  add_curved_facets(
      part, false, segments, 1, [](const Vec3d&) { return true; }, mesh);
  return mesh;
}

}  // namespace aktis

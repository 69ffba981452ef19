// Distance and intersection tests on triangles, for set-up.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "geometry/bvh/bounds.hpp"
#include "geometry/mesh/mesh.hpp"

namespace aktis {

struct Triangle {
  std::array<Vec3d, 3> corner;

  /// Right-handed, and twice the area in length.
  Vec3d normal() const { return cross(corner[1] - corner[0], corner[2] - corner[0]); }
  Vec3d edge(int i) const { return corner[(i + 1) % 3] - corner[i]; }
  Vec3d centroid() const { return (1.0 / 3) * (corner[0] + corner[1] + corner[2]); }
  Bounds bounds() const {
    Bounds box;
    for (const Vec3d& point : corner) box.add(point);
    return box;
  }
  Triangle transformed(const Transform& t) const {
    return {{t.to_outer(corner[0]), t.to_outer(corner[1]), t.to_outer(corner[2])}};
  }
};

inline Triangle triangle_of(const Mesh& mesh, std::size_t index) {
  const auto [a, b, c] = mesh.triangles[index];
  return {{mesh.vertices[a], mesh.vertices[b], mesh.vertices[c]}};
}

double distance(const Triangle& triangle, const Vec3d& point);

/// True for all triangles within `margin` of each other, and for a few that are a little farther.
bool are_near(const Triangle& a, const Triangle& b, double margin);

/// How far a point of the triangle's plane lies within its edges; negative outside.
double inset(const Triangle& triangle, const Vec3d& point);

/// Where an edge passes through a triangle, if both its ends are more than `margin` from the
/// triangle's plane, and the point is at least that far within its edges.
std::optional<Vec3d> pierce(const Triangle& triangle, const Vec3d& from, const Vec3d& to,
                            double margin);

/// Points of `own` a few margins to either side of `face`, beside the line where they intersect.
std::vector<Vec3d> beside_cut(const Triangle& own, const Triangle& face, double margin);

/// True for parallel triangles within `margin` of each other that overlap by more than that.
bool coincide(const Triangle& a, const Triangle& b, double margin);

/// The middle of the part of `a` that lies over `b`, for triangles that coincide.
Vec3d shared_point(const Triangle& a, const Triangle& b);

}  // namespace aktis

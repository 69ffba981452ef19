// Small meshes whose area and volume are known.
#pragma once

#include <algorithm>
#include <utility>

#include "geometry/mesh/mesh.hpp"

namespace aktis::test {

/// Wound outwards. Opposite faces have parallel diagonals, so stacked boxes share triangles.
inline Mesh box(const Vec3d& lower, const Vec3d& upper) {
  Mesh mesh;
  for (unsigned i = 0; i < 8; ++i) {
    mesh.vertices.push_back({(i & 1U) != 0 ? upper.x : lower.x, (i & 2U) != 0 ? upper.y : lower.y,
                             (i & 4U) != 0 ? upper.z : lower.z});
  }
  mesh.triangles = {{0, 2, 3}, {0, 3, 1}, {4, 5, 7}, {4, 7, 6}, {0, 1, 5}, {0, 5, 4},
                    {2, 6, 7}, {2, 7, 3}, {0, 4, 6}, {0, 6, 2}, {1, 3, 7}, {1, 7, 5}};
  return mesh;
}

inline Mesh cube(const Vec3d& lower, double side) {
  return box(lower, lower + Vec3d{side, side, side});
}

inline Mesh inside_out(Mesh mesh) {
  for (TriangleIndices& t : mesh.triangles) std::swap(t[1], t[2]);
  return mesh;
}

/// Not welded.
inline Mesh operator+(Mesh a, const Mesh& b) {
  const auto base = static_cast<std::uint32_t>(a.vertices.size());
  a.vertices.insert(a.vertices.end(), b.vertices.begin(), b.vertices.end());
  for (const TriangleIndices& t : b.triangles)
    a.triangles.push_back({base + t[0], base + t[1], base + t[2]});
  return a;
}

/// Each triangle with vertices of its own, as in STL.
inline Mesh soup(const Mesh& mesh) {
  Mesh result;
  for (const TriangleIndices& t : mesh.triangles) {
    result = std::move(result) +
             Mesh{{mesh.vertices[t[0]], mesh.vertices[t[1]], mesh.vertices[t[2]]}, {{0, 1, 2}}};
  }
  return result;
}

}  // namespace aktis::test

// A triangle mesh.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/math/vec.hpp"

namespace aktis {

using TriangleIndices = std::array<std::uint32_t, 3>;

struct Mesh {
  std::vector<Vec3d> vertices;  ///< mm
  std::vector<TriangleIndices> triangles;
  /// How far storage in a file may have moved a vertex, in mm; 0 for a mesh made in double.
  double rounding = 0;
  /// How far the facets may lie from the curved shape that they stand for; 0 if they are the shape.
  double facet_error = 0;
  /// Storage may move a small coordinate less: by `relative_rounding` times its size, or by
  /// `least_rounding_share` times `rounding` if that is more.
  double relative_rounding = 0, least_rounding_share = 1;
  /// The user gave the triangles, so they may stand for a curved shape that is not known.
  bool imported = false;
};

/// Right-handed, and twice the triangle's area in length.
inline Vec3d normal_of(const Mesh& mesh, const TriangleIndices& t) {
  const std::vector<Vec3d>& v = mesh.vertices;
  return cross(v[t[1]] - v[t[0]], v[t[2]] - v[t[0]]);
}

}  // namespace aktis

// Compares a mesh with the solid that it stands for.
#pragma once

#include <functional>
#include <optional>

#include "geometry/bvh/bounds.hpp"
#include "geometry/mesh/mesh.hpp"

namespace aktis::solids {

/// Whether a point is in the true solid; nothing if it is on its surface.
using InsideTest = std::function<std::optional<bool>(const Vec3d&)>;

struct Disagreement {
  Vec3d point;
  bool in_mesh = false;
};

/// A point that only one of the two holds, further from the closed mesh than its errors explain.
/// Points are taken along a fixed set of lines, between each two crossings of the mesh, so thin
/// walls and gaps are tried too. `bounds` hold the true solid.
std::optional<Disagreement> find_disagreement(const Mesh& mesh, const Bounds& bounds,
                                              const InsideTest& inside);

/// How far the mesh may lie from the true surface.
double allowed_distance(const Mesh& mesh);

}  // namespace aktis::solids

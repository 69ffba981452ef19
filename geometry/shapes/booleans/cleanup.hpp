// Removes detail that is too small for double precision from the rounded result of a boolean.
#pragma once

#include <optional>
#include <vector>

#include "geometry/mesh/mesh.hpp"

namespace aktis {

/// A unit vector that no ordinary shape is aligned with, to sort along.
inline constexpr Vec3d skew_direction{0.3411205129, 0.5698402910, 0.7476084812};

/// For each point, the first one that a chain of steps within `margin` joins it to.
std::vector<std::uint32_t> first_nearby(const std::vector<Vec3d>& points, double margin);

/// The triangle's least height.
double altitude(const Mesh& mesh, const TriangleIndices& triangle);

/// Merges vertices within `margin` and removes triangles lower than that, keeping a closed mesh
/// closed. Vertices and triangles come out sorted, so the order they came in does not matter.
void clean_up(Mesh& mesh, double margin);

/// A place where a cleaned mesh has no thickness: two neighbours folded flat onto each other, or a
/// triangle that could not be removed.
std::optional<Vec3d> find_sliver(const Mesh& mesh, double margin);

}  // namespace aktis

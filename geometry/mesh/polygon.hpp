// Flat polygons: triangulation and clipping.
#pragma once

#include <cstdint>
#include <vector>

#include "geometry/mesh/mesh.hpp"

namespace aktis {

namespace limits {
inline constexpr std::size_t concave_corners = 10'000;  ///< the most that a concave face may have
}

/// The corners of a flat, convex polygon, in order.
using ConvexPolygon = std::vector<Vec3d>;

/// The part of `polygon` in which dot(normal, point) is at least `least`.
ConvexPolygon clipped(const ConvexPolygon& polygon, const Vec3d& normal, double least);

/// Right-handed, and twice the area in length.
Vec3d area_normal(const ConvexPolygon& polygon);

/// A point inside that avoids the middle, where the edges of other faces tend to run.
Vec3d point_in(const ConvexPolygon& polygon);

/// Adds the face with these vertices to `mesh` as triangles of the same winding: a fan if it is
/// convex, else by clipping ears. False if it has fewer than three corners, crosses itself so that
/// no ear is left, or is concave beyond the limit.
bool add_face(Mesh& mesh, std::vector<std::uint32_t> corners);

}  // namespace aktis

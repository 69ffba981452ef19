// Cuts a flat face into convex regions that no wall comes near.
#pragma once

#include <functional>
#include <vector>

#include "geometry/navigation/geometry_view.hpp"

namespace aktis {

/// The corners of a flat, convex polygon, in order.
using ConvexPolygon = std::vector<Vec3d>;

/// The part of `polygon` in which dot(normal, point) is at least `least`.
ConvexPolygon clipped(const ConvexPolygon& polygon, const Vec3d& normal, double least);

/// A piece of some surface at which what lies on a face may change.
struct Separator {
  ConvexPolygon corners;
  Vec3d across;   ///< a unit vector within the face, along which the wall is thinnest
  double margin;  ///< by which regions keep clear of it
};

/// Gives the node for the region around a point.
using Survey = std::function<NeighbourMapNode(const Vec3d&)>;

/// The charts made so far.
struct NeighbourMaps {
  /// Node 0 is the region of which nothing is known.
  std::vector<NeighbourMapNode> nodes{NeighbourMapNode::region(0, 0)};
  std::vector<StoredCrossing> stored_crossings{StoredCrossing{}};  ///< the first is never taken
  /// The work that may still be done, in triangles and walls to look at.
  std::int64_t budget = 0;
};

/// Adds a face's chart and returns its root. `face` winds about the unit vector `normal`.
std::uint32_t partition_face(const ConvexPolygon& face, const Vec3d& normal,
                             std::vector<Separator> walls, const Survey& survey,
                             NeighbourMaps& neighbour_maps);

}  // namespace aktis

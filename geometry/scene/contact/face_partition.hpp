// Cuts a flat face into convex regions, for its face-neighbour map: a binary space partition, in
// each region of which the same volumes lie on either side of the face.
#pragma once

#include <functional>
#include <vector>

#include "geometry/bvh/bounds.hpp"
#include "geometry/mesh/polygon.hpp"
#include "geometry/navigation/geometry_view.hpp"

namespace aktis {

/// A piece of another surface that meets the face. The face's neighbours may change across it.
struct Separator {
  ConvexPolygon corners;
  Vec3d across;   ///< a unit vector within the face, along which the piece is thinnest
  double margin;  ///< the distance that regions keep from it
};

/// Finds the boxes that cover only a narrow strip of a face. One separator over such a strip stands
/// for all the solids in the box, such as the ends of a plane of wires.
class NarrowStrips {
 public:
  /// `face` winds about the unit vector `normal`, and must outlive the result.
  NarrowStrips(const ConvexPolygon& face, const Vec3d& normal);

  /// Adds a separator for the part of the face that lies in the box, unless that is wider than
  /// `share` of the face.
  bool cover(const Bounds& box, double share, double margin,
             std::vector<Separator>& separators) const;

 private:
  struct Edge {
    Vec3d inwards;
    double offset, width;  ///< along `inwards`
  };

  const ConvexPolygon& face_;
  std::vector<Edge> edges_;
};

/// Makes the leaf for the region around a point.
using RegionProbe = std::function<NeighbourMapNode(const Vec3d&)>;

/// The face-neighbour maps made so far.
struct NeighbourMaps {
  /// Node 0 is the region of which nothing is known.
  std::vector<NeighbourMapNode> nodes{NeighbourMapNode::region(0, 0)};
  std::vector<StoredCrossing> stored_crossings{StoredCrossing{}};  ///< the first is never taken
  /// The work that may still be done, in triangles and separators to look at.
  std::int64_t budget = 0;
  /// The surfaces of trims that may still be tested. Its end is also that of `budget`.
  std::int64_t trim_budget = 1 << 18;
};

/// Adds a face's map and returns its root. `face` winds about the unit vector `normal`.
std::uint32_t partition_face(const ConvexPolygon& face, const Vec3d& normal,
                             std::vector<Separator> separators, const RegionProbe& probe,
                             NeighbourMaps& maps);

}  // namespace aktis

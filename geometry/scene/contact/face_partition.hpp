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

/// Narrow strips along the edges of a face. One separator over such a strip stands for all the
/// solids that reach no further onto the face, such as the ends of a plane of wires.
class EdgeStrips {
 public:
  /// `face` winds about the unit vector `normal`, and must outlive the result.
  EdgeStrips(const ConvexPolygon& face, const Vec3d& normal);

  /// Widens a strip to cover all of the face that lies in the box, unless it would be too wide.
  bool cover(const Bounds& box);

  void add_separators(double margin, std::vector<Separator>& separators) const;

 private:
  struct Strip {
    Vec3d inwards;
    double edge, width, max_width;  ///< along `inwards`
  };

  const ConvexPolygon& face_;
  std::vector<Strip> strips_;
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
};

/// Adds a face's map and returns its root. `face` winds about the unit vector `normal`.
std::uint32_t partition_face(const ConvexPolygon& face, const Vec3d& normal,
                             std::vector<Separator> separators, const RegionProbe& probe,
                             NeighbourMaps& maps);

}  // namespace aktis

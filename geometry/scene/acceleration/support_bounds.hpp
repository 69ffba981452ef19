// Tight bounding boxes for rotated copies of one shape, at a small and fixed cost for each.
#pragma once

#include <functional>
#include <unordered_map>

#include "geometry/bvh/bounds.hpp"

namespace aktis {

/// A shape's support function is convex. Its values on a grid of directions, each computed when
/// first needed, therefore bound it in all other directions.
class SupportBounds {
 public:
  /// The greatest dot product of a point of the shape with the vector.
  using Support = std::function<double(const Vec3d&)>;

  /// `support` must be the same in every call.
  Bounds placed(const Transform& to_world, const Support& support);

 private:
  double bound(const Vec3d& direction, const Support& support);

  std::unordered_map<int, double> known_;
};

}  // namespace aktis

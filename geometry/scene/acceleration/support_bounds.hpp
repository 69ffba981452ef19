// Tight boxes around turned copies of one thing, at a small and fixed cost for each.
#pragma once

#include <functional>
#include <unordered_map>

#include "geometry/bvh/bounds.hpp"

namespace aktis {

/// How far a thing reaches along a vector is a convex function of the vector. Values on a grid of
/// directions, each found when first needed, therefore bound it in all others.
class SupportBounds {
 public:
  /// The greatest dot product of a point of the thing with the vector.
  using Reach = std::function<double(const Vec3d&)>;

  /// `reach` must be the same in every call.
  Bounds placed(const Transform& to_world, const Reach& reach);

 private:
  double bound(const Vec3d& direction, const Reach& reach);

  std::unordered_map<int, double> known_;
};

}  // namespace aktis

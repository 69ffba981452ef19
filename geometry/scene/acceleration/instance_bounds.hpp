// Tight boxes in the world's frame around rotated solids, for the leaves of top-level BVHs.
#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// Bounds the rotated copies of one shape, at a small and fixed cost for each. A support function
/// is convex, so its values on a grid of directions, each computed when first needed, bound it in
/// all other directions.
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

/// Boxes that together cover a long primitive that is slanted or bent, such as a wire or a fibre.
/// They are in the frame that `placement` takes it into. `whole` is one box around it; it alone is
/// returned where more would gain little. The BVH pads each box by `margin`.
std::vector<Bounds> sliced_bounds(const SceneData& scene, const Body& body,
                                  const Transform& placement, const Bounds& whole, double margin);

}  // namespace aktis

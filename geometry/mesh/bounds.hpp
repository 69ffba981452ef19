// Axis-aligned boxes in double, and a small tree of them for work on meshes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/vec.hpp"

namespace aktis {

struct MeshBounds {
  static constexpr double far = std::numeric_limits<double>::infinity();
  Vec3d lower{far, far, far}, upper{-far, -far, -far};

  void add(const Vec3d& p) {
    lower = {std::min(lower.x, p.x), std::min(lower.y, p.y), std::min(lower.z, p.z)};
    upper = {std::max(upper.x, p.x), std::max(upper.y, p.y), std::max(upper.z, p.z)};
  }

  bool contains(const Vec3d& p, double margin) const {
    return p.x >= lower.x - margin && p.y >= lower.y - margin && p.z >= lower.z - margin &&
           p.x <= upper.x + margin && p.y <= upper.y + margin && p.z <= upper.z + margin;
  }

  double diagonal() const { return norm(upper - lower); }
  /// The largest magnitude of a coordinate.
  double reach() const {
    return std::max({-lower.x, -lower.y, -lower.z, upper.x, upper.y, upper.z});
  }
};

inline MeshBounds bounds_of(const std::vector<Vec3d>& points) {
  MeshBounds bounds;
  for (const Vec3d& p : points) bounds.add(p);
  return bounds;
}

/// Split at the median, so it is quick to build.
class BoundsTree {
 public:
  explicit BoundsTree(const std::vector<MeshBounds>& boxes);

  /// Visits the index of each box that passes `test`, which must also pass any box around it.
  template <class Test, class Visit>
  void search(const Test& test, const Visit& visit) const {
    for (std::size_t i = 0; i < nodes_.size();) {
      const Node& node = nodes_[i];
      const bool passes = test(node.bounds);
      if (passes && node.end == i + 1) visit(node.item);
      i = passes ? i + 1 : node.end;
    }
  }

 private:
  struct Node {
    MeshBounds bounds;
    std::uint32_t item = 0;  ///< of a leaf
    std::uint32_t end = 0;   ///< the first node after its subtree
  };

  void build(const std::vector<MeshBounds>& boxes, std::uint32_t* first, std::uint32_t* last);

  std::vector<Node> nodes_;  ///< depth first
};

}  // namespace aktis

// The bottom-level BVHs: those in the solids' own frames, which all their copies share.
#pragma once

#include <map>
#include <tuple>

#include "geometry/scene/acceleration/instance_bounds.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// Bounds the rounding of a float ray in the world's frame.
inline double world_margin(const SceneData& scene) { return 0x1p-20 * scene.world.extent(); }

template <class Leaf>
BvhLink add_leaf(LinkTarget target, std::vector<Leaf>& table, const Leaf& leaf) {
  if (table.size() >> BvhLink::shift != 0) {
    throw InputError("", "the geometry is too large: its BVHs would have over 2^29 leaves");
  }
  table.push_back(leaf);
  return BvhLink::to(target, static_cast<std::uint32_t>(table.size() - 1));
}

/// Sums over the BVHs that transport traverses.
struct BvhStatistics {
  std::uint64_t bvhs = 0, nodes = 0, leaves = 0;
  std::uint32_t depth = 0;
  double cost = 0;  ///< the sum of each BVH's cost times its number of leaves

  /// Counts a BVH, and returns its root.
  BvhLink add(const WideBvh& bvh);
};

/// One of a set of solids that share a bottom-level BVH.
struct BvhMember {
  std::uint32_t shape;
  std::uint32_t offset;  ///< its number as a placed solid, less that of the set's first
  bool two_sided;

  bool operator<(const BvhMember& other) const {
    return std::tie(shape, offset, two_sided) <
           std::tie(other.shape, other.offset, other.two_sided);
  }
};

struct BottomLevelBvh {
  BinaryBvh bvh;  ///< over the leaves of each member in turn; empty for a primitive
  Bounds bounds;  ///< in the solids' frame
  SupportBounds hull{};
  double radius = 0, inscribed_radius = 0;  ///< of spheres about the centre of the bounds

  /// What an Instance needs. These are set once the BVH is in the scene's tables.
  std::optional<BvhLink> root{};
  float padded_radius = 0, padded_inscribed_radius = 0;
  EntryGrid entry_grid{};
};

/// At least the distance from a point in its frame to the farthest point of a mesh or a CSG solid.
double outer_radius(const Body& body, const Vec3d& centre);

/// The radius of the largest sphere about `centre` that lies behind the planes of all faces of a
/// closed mesh or CSG solid; 0 if there is none.
double inscribed_radius(const Body& body, const Vec3d& centre);

/// Appends the cells and nodes of an entry grid to the tables, unless the mesh is too small or not
/// round enough to gain. `bvh` is the mesh's BVH in the tables, with boxes padded by `margin`.
EntryGrid add_entry_grid(GeometryTables& tables, const BottomLevelBvh& mesh, const WideBvh& bvh,
                         double margin);

/// Keeps the bottom-level BVHs when solids move. Their nodes come first in the scene's table, and
/// stay valid while the world's margin and the faces in contact are unchanged.
class BottomLevelCache {
 public:
  /// Drops the top-level nodes from the tables, and the bottom-level ones if they are not valid.
  void drop_stale(SceneData& scene);
  /// The BVH of a set of solids, which is built and stored in the tables if need be. No top-level
  /// nodes may be in the tables yet.
  BottomLevelBvh& get(SceneData& scene, const BvhBuilder& builder,
                      const std::vector<BvhMember>& members);
  const BvhStatistics& statistics() const { return statistics_; }

 private:
  std::map<std::vector<BvhMember>, BottomLevelBvh> bvhs_;
  BvhStatistics statistics_;
  std::size_t nodes_ = 0;  ///< all bottom-level nodes, even those that the statistics leave out
  double margin_ = 0;
  std::vector<std::vector<bool>> contact_;
};

}  // namespace aktis

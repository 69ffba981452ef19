// The trees in solids' own frames, which all their copies share.
#pragma once

#include <map>
#include <tuple>

#include "geometry/scene/acceleration/support_bounds.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis {

/// Bounds the rounding of a float ray in the world's frame.
inline double world_margin(const SceneData& scene) { return 0x1p-20 * scene.world.extent(); }

template <class Leaf>
BvhLink add_leaf(LinkTarget target, std::vector<Leaf>& table, const Leaf& leaf) {
  if (table.size() >> BvhLink::shift != 0) {
    throw InputError("", "the geometry is too large: its trees would have over 2^29 leaves");
  }
  table.push_back(leaf);
  return BvhLink::to(target, static_cast<std::uint32_t>(table.size() - 1));
}

/// Of the trees that transport walks.
struct BvhStatistics {
  std::uint64_t bvhs = 0, nodes = 0, leaves = 0;
  std::uint32_t depth = 0;
  double cost = 0;  ///< times the leaves

  /// Returns its root.
  BvhLink add(const WideBvh& tree);
};

/// One of a set of solids that share a tree.
struct BvhMember {
  std::uint32_t shape;
  std::uint32_t offset;  ///< from the first placed solid of the set
  bool two_sided;

  bool operator<(const BvhMember& other) const {
    return std::tie(shape, offset, two_sided) <
           std::tie(other.shape, other.offset, other.two_sided);
  }
};

struct BottomLevelBvh {
  BinaryBvh tree;  ///< over the members' quads, one member after another; empty for a primitive
  Bounds bounds;   ///< in the solids' frame
  SupportBounds hull{};
  double radius = 0, inscribed_radius = 0;  ///< about the centre of the bounds
  BinaryBvh split_tree{};                   ///< over pieces of the quads; empty if none is split
  std::vector<std::uint32_t> quad_of_piece{};

  /// Once it is in the tables: what an Instance has of it.
  std::optional<BvhLink> root{};
  BvhLink split_root{};
  float padded_radius = 0, padded_inscribed_radius = 0;
  EntryGrid entry_grid{};
};

/// The tables hold these first, and they stay there while the margins and the contacts are the
/// same.
class BottomLevelCache {
 public:
  /// Drops all other nodes from the tables, and these too if they no longer hold.
  void drop_stale(SceneData& scene);
  /// Builds it and puts it in the tables, unless that is done. No other nodes may be there yet.
  BottomLevelBvh& get(SceneData& scene, const BvhBuilder& trees,
                      const std::vector<BvhMember>& members);
  const BvhStatistics& tally() const { return tally_; }

 private:
  std::map<std::vector<BvhMember>, BottomLevelBvh> trees_;
  BvhStatistics tally_;
  std::size_t nodes_ = 0;  ///< with those that the tally leaves out
  double margin_ = 0;
  std::vector<std::vector<bool>> contact_;
};

}  // namespace aktis

// A detector made ready for tracing: every copy placed, the nesting worked out, the trees built.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/error.hpp"
#include "geometry/bvh/bvh_builder.hpp"
#include "geometry/detector.hpp"

namespace aktis {

struct SceneData;

/// One placed copy of a solid that can detect.
struct Channel {
  std::uint32_t solid = 0;  ///< the placed solid
  Transform placement;      ///< of the solid's own frame in the world
};

/// One level of the way down a given tree to a placed solid.
struct PathStep {
  std::uint32_t physical = 0;
  std::uint32_t copy = 0;   ///< among the physical volume's copies
  std::int32_t number = 0;  ///< that copy's number
};

struct SceneStatistics {
  std::uint64_t placed_solids = 0;
  std::uint64_t triangles = 0;  ///< each mesh counted once
  std::uint64_t placed_triangles = 0;
  std::uint64_t bytes = 0;  ///< of geometry and trees on the device
  std::uint64_t bvhs = 0;
  std::uint64_t nodes = 0;
  std::uint32_t depth = 0;  ///< of the deepest tree
  double fan_out = 0;       ///< mean children of a node
  /// Nodes and leaves met by a random line through a tree's root box, averaged over the trees by
  /// their number of leaves.
  double cost = 0;
};

/// A new place for one copy of one of the detector's own items or, in a given tree, of a physical
/// volume. What the copy holds moves with it.
struct Move {
  std::uint32_t item = 0, copy = 0;
  Transform placement;  ///< in place of the one that it had
};

class Scene {
 public:
  /// The world is the box around the items and `sources`. Throws InputError past the limits, or
  /// for solids on top of each other; other overlaps and the like go to `warnings`.
  Scene(Detector detector, const std::vector<Source>& sources, Warnings& warnings,
        const BvhBuilder& trees = {});
  Scene(Scene&&) noexcept;
  Scene& operator=(Scene&&) noexcept;
  ~Scene();

  /// Gives the scene that the changed detector would give. The nesting is worked out again, but
  /// meshes keep their trees, and those over copies are refitted. A Simulation from before must
  /// not be used again. Throws InputError for a move that is not valid, and then changes nothing.
  void move(const std::vector<Move>& moves, Warnings& warnings, const BvhBuilder& trees = {});

  const Detector& detector() const;
  const SceneStatistics& statistics() const;
  const std::vector<Channel>& channels() const;
  /// Placed solids are numbered in the order in which the items expand; those of a given tree depth
  /// first from the world volume, without empty solids and what they hold.
  const Solid& solid(std::uint32_t placed) const;
  /// From the world volume down to the solid itself; empty without a given tree.
  std::vector<PathStep> path(std::uint32_t placed) const;
  const SceneData& data() const { return *data_; }
  SceneData& data() { return *data_; }

 private:
  std::unique_ptr<SceneData> data_;
};

}  // namespace aktis

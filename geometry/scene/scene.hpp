// A detector made ready for tracing: every copy placed, the nesting worked out, the BVHs built.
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

/// One level of the path from the world volume to a placed solid, in an explicit hierarchy.
struct PathStep {
  std::uint32_t physical = 0;
  std::uint32_t copy = 0;   ///< the index among the physical volume's copies
  std::int32_t number = 0;  ///< that copy's copy number
};

struct SceneStatistics {
  std::uint64_t placed_solids = 0;
  std::uint64_t triangles = 0;  ///< each mesh counted once
  std::uint64_t placed_triangles = 0;
  std::uint64_t exact_faces = 0;  ///< of primitives and CSG solids, each shape counted once
  std::uint64_t placed_exact_faces = 0;
  std::uint64_t bytes = 0;  ///< of geometry and BVHs on the device
  std::uint64_t bvhs = 0;
  std::uint64_t nodes = 0;
  std::uint32_t depth = 0;  ///< of the deepest BVH
  double fan_out = 0;       ///< mean children of a node
  /// Nodes and leaves met by a random line through a BVH's root box: the mean over all BVHs,
  /// weighted by their numbers of leaves.
  double cost = 0;
};

/// A new place for one copy of one of the detector's own items or, in an explicit hierarchy, of a
/// physical volume. The copy's contents move with it.
struct Move {
  std::uint32_t item = 0, copy = 0;
  Transform placement;  ///< replaces the old placement
};

class Scene {
 public:
  /// The world is the box around the items and `sources`. Throws InputError past the limits, or
  /// for solids on top of each other; other overlaps and the like go to `warnings`.
  Scene(Detector detector, const std::vector<Source>& sources, Warnings& warnings,
        const BvhBuilder& builder = {});
  Scene(Scene&&) noexcept;
  Scene& operator=(Scene&&) noexcept;
  ~Scene();

  /// Moves copies, with the same result as a new Scene of the changed detector. The nesting is
  /// worked out again, but bottom-level BVHs are kept and top-level ones are refitted. A Simulation
  /// from before must not be used again. Throws InputError for a move that is not valid, and then
  /// changes nothing.
  void move(const std::vector<Move>& moves, Warnings& warnings, const BvhBuilder& builder = {});

  const Detector& detector() const;
  const SceneStatistics& statistics() const;
  const std::vector<Channel>& channels() const;
  /// Placed solids are numbered in the order in which the items expand. Those of an explicit
  /// hierarchy are numbered depth first from the world volume, leaving out empty solids and their
  /// daughters.
  const Solid& solid(std::uint32_t placed) const;
  /// The path from the world volume to the solid itself; empty without an explicit hierarchy.
  std::vector<PathStep> path(std::uint32_t placed) const;
  const SceneData& data() const { return *data_; }
  SceneData& data() { return *data_; }

 private:
  std::unique_ptr<SceneData> data_;
};

/// The moves that would undo these. Throws InputError for a copy that does not exist or a placement
/// that is not valid.
std::vector<Move> reverse_moves(const std::vector<Move>& moves, const Detector& detector);

/// Applies the moves, and returns those that undo them. If it throws, it has changed nothing.
std::vector<Move> apply_moves(const std::vector<Move>& moves, Detector& detector);

}  // namespace aktis

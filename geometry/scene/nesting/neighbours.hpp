// Finds every pair of placed solids that meet, or of which one holds the other.
#pragma once

#include "geometry/scene/contact/relation.hpp"
#include "geometry/scene/placement/expansion.hpp"

namespace aktis {

struct Containment {
  std::uint32_t inner, outer;
};

/// Two solids that are near, fill one space or overlap.
struct NearPair {
  std::uint32_t first, second;
  Relation relation;  ///< with `where` in the world
};

struct Neighbours {
  std::vector<Containment> containments;
  std::vector<NearPair> near_pairs;
};

/// It remembers how shapes lay to each other, from one search to the next.
class NeighbourFinder {
 public:
  struct Memory;

  /// `all` tells how often each shape is placed.
  NeighbourFinder(const Expansion& all, const std::vector<Body>& bodies, double least_tolerance);
  ~NeighbourFinder();

  /// `closed` tells, by placed solid, whether it has an inside. Throws InputError for solids that
  /// lie on top of each other.
  Neighbours find(const Expansion& solids, const std::vector<bool>& closed);
  /// By shape and quad, over all its copies so far.
  std::vector<std::vector<bool>>& contact();

 private:
  std::unique_ptr<Memory> memory_;
};

}  // namespace aktis

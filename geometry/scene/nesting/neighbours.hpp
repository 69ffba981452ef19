// Finds every pair of placed solids that touch or overlap, or of which one contains the other.
#pragma once

#include <array>
#include <unordered_map>

#include "geometry/scene/contact/relation.hpp"
#include "geometry/scene/placement/expansion.hpp"

namespace aktis {

struct Containment {
  std::uint32_t inner, outer;
};

/// Two solids whose surfaces may touch or cross, or that fill the same space.
struct NearPair {
  std::uint32_t first, second;
  Relation relation;  ///< with `where` in the world
};

struct Neighbours {
  std::vector<Containment> containments;
  std::vector<NearPair> near_pairs;
};

/// Searches sets of placed solids, and caches the relations between shapes for later searches.
class NeighbourFinder {
 public:
  /// `all` tells how often each shape is placed.
  NeighbourFinder(const Expansion& all, const std::vector<Body>& bodies, double least_tolerance);

  /// `closed` tells, by placed solid, whether it has an inside. Throws InputError for solids that
  /// lie on top of each other.
  Neighbours find(const Expansion& solids, const std::vector<bool>& closed);
  /// By shape and triangle pair: whether it touches another solid, in any copy searched so far.
  std::vector<std::vector<bool>>& contact() { return contact_; }

 private:
  class Search;

  /// Two shapes, whether each is closed, and their relative placement, rounded far below any
  /// tolerance. Pairs of copies with the same key have the same relation.
  using PairKey = std::array<std::int64_t, 14>;
  struct PairHash {
    std::size_t operator()(const PairKey& key) const;
  };

  const std::vector<Body>& bodies_;
  double least_tolerance_;
  bool derived_;                       ///< there is no explicit hierarchy
  std::vector<std::uint32_t> copies_;  ///< by shape
  std::vector<std::vector<bool>> contact_;
  std::unordered_map<PairKey, Relation, PairHash> relations_;
};

}  // namespace aktis

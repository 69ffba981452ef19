// Finds every pair of placed solids that meet, or of which one holds the other.
#pragma once

#include "geometry/scene/expansion.hpp"
#include "geometry/scene/relation.hpp"

namespace aktis {

struct Containment {
  std::uint32_t inner, outer;
};

/// Two solids that are near, fill one space or overlap.
struct Meeting {
  std::uint32_t first, second;
  Relation relation;  ///< with `where` in the world
};

struct Neighbours {
  std::vector<Containment> containments;
  std::vector<Meeting> meetings;
  std::vector<std::vector<bool>> contact;  ///< by shape and quad, over all its copies
};

/// `closed` tells, by placed solid, whether it has an inside.
Neighbours find_neighbours(const Expansion& expansion, const std::vector<Body>& bodies,
                           const std::vector<bool>& closed, double least_tolerance);

}  // namespace aktis

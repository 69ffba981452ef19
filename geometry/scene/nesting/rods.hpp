// Tells a rod that passes through other solids, as a fibre does through its tile, from an overlap
// by mistake. docs/reference/nesting.md has the rules.
#pragma once

#include "geometry/scene/nesting/neighbours.hpp"

namespace aktis {

enum class Passage : std::uint8_t {
  not_a_passage,
  clear,
  short_end,  ///< an end of the rod sticks out by less than the rod's width
};

/// Returns the passage of each pair; `closed` is by placed solid. A rod takes the space that it
/// passes through, so it is added to `precedences` as if the other solid contained it.
std::vector<Passage> find_passages(const Expansion& expansion, const std::vector<Body>& bodies,
                                   const std::vector<bool>& closed,
                                   const std::vector<NearPair>& pairs, double least_tolerance,
                                   std::vector<Containment>& precedences);

}  // namespace aktis

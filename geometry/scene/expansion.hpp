// Every copy of every solid, in the order in which the items expand.
#pragma once

#include <string>
#include <vector>

#include "geometry/detector.hpp"

namespace aktis {

struct Placed {
  const Item* item;
  const Solid* solid;
  std::uint32_t frame;  ///< solids that a part does not move share the part's
  std::uint32_t copy;   ///< how many copies of its item come before it
};

/// It points into the Detector.
struct Expansion {
  static constexpr std::uint32_t world_frame = 0;

  std::vector<Transform> frames{Transform{}};
  std::vector<Placed> solids;

  const Transform& to_world(std::uint32_t placed) const { return frames[solids[placed].frame]; }
  /// For messages: "crystal" or, after the first, "crystal" (copy 3).
  std::string label(std::uint32_t placed) const;
};

Expansion expand(const Detector& detector);

/// For messages: (1.5, 0, -20) mm.
std::string position_text(const Vec3d& position);

}  // namespace aktis

// Decision diagrams on the sides of surfaces, as set-up builds them for the trims of faces. A
// diagram is the index of its root, and equal diagrams have equal indices.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <vector>

#include "geometry/shapes/csg/effort.hpp"
#include "geometry/shapes/faces/surface_patch.hpp"

namespace aktis {

using Diagram = std::uint32_t;

/// Where a set of points lies relative to a surface.
enum class Position { below, above, across };

class Diagrams {
 public:
  static constexpr Diagram no = TrimNode::hidden, yes = TrimNode::visible;

  explicit Diagrams(Effort& effort) : effort_(effort) {}

  static bool is_constant(Diagram a) { return a <= yes; }
  const TrimNode& operator[](Diagram a) const { return nodes_[a]; }

  Diagram test(std::uint32_t surface, Diagram below, Diagram above);

  /// `then` where the condition holds, and `otherwise` elsewhere.
  Diagram choose(Diagram condition, Diagram then, Diagram otherwise);
  Diagram both(Diagram a, Diagram b) { return choose(a, b, no); }
  Diagram either(Diagram a, Diagram b) { return choose(a, yes, b); }
  Diagram opposite(Diagram a) { return choose(a, no, yes); }

  /// Without the tests that `position(surface)` decides.
  Diagram restricted(Diagram a, const std::function<Position(std::uint32_t)>& position);

  /// Without the tests that an earlier test of the same surface decides, unless there are too many
  /// paths to follow.
  Diagram simplified(Diagram a);

  /// Its tests, each after those that it leads to.
  std::vector<Diagram> tests_of(Diagram a) const;

 private:
  Diagram simplified(Diagram a, std::map<std::uint32_t, bool>& is_above, int& budget);

  Effort& effort_;
  std::vector<TrimNode> nodes_{{}, {}};
  std::map<std::array<std::uint32_t, 3>, Diagram> indices_;
};

}  // namespace aktis

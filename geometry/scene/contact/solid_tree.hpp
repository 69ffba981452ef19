// Finds the placed solids near a place, from the world down through mothers and their daughters.
// The copies of a logical volume share one BVH over its daughters.
#pragma once

#include <unordered_map>
#include <vector>

#include "geometry/scene/scene_data.hpp"

namespace aktis {

class SolidTree {
 public:
  /// Each solid's box is padded by its contact tolerance and by `margin`.
  SolidTree(const SceneData& scene, double margin);

  /// Calls `visit(placed)` for the solids for which `enter(box)` holds, with boxes in the world
  /// around them and their descendants. If `visit` returns false, those descendants are left out.
  /// With a `mother`, it searches only the descendants of that placed solid.
  template <class Enter, class Visit>
  void search(const Enter& enter, const Visit& visit, std::uint32_t mother = none) const {
    const std::uint32_t group = mother == none ? 0 : mother + 1, first = first_daughter_[group];
    if (first == first_daughter_[group + 1]) return;
    const Transform to_world = frame_of(group);
    bvhs_.at(original_[group])
        .search([&](const Bounds& box) { return enter(box.transformed(to_world)); },
                [&](std::uint32_t i) {
                  if (visit(daughters_[first + i])) search(enter, visit, daughters_[first + i]);
                });
  }

  /// True only if the nesting shows that light on a face of `placed` can meet neither `other` nor
  /// its descendants there.
  bool lie_apart(std::uint32_t placed, std::uint32_t other) const;

  /// The same number for all placed solids that have the same descendants in the same places.
  std::uint32_t original_of(std::uint32_t placed) const { return original_[placed + 1]; }

  std::uint32_t daughter_count(std::uint32_t placed) const {
    return first_daughter_[placed + 2] - first_daughter_[placed + 1];
  }

 private:
  Transform frame_of(std::uint32_t group) const {
    return group == 0 ? Transform{} : scene_.expansion.to_world(group - 1);
  }
  const BinaryBvh& build(std::uint32_t group, double margin);

  const SceneData& scene_;
  /// Group 0 is the solids that have no mother, and group i + 1 the daughters of solid i.
  std::vector<std::uint32_t> first_daughter_, daughters_, original_;
  std::unordered_map<std::uint32_t, BinaryBvh> bvhs_;  ///< by original, in the mother's frame
};

}  // namespace aktis

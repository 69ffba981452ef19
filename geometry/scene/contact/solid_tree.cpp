#include "geometry/scene/contact/solid_tree.hpp"

#include <algorithm>
#include <numeric>

namespace aktis {

SolidTree::SolidTree(const SceneData& scene, double margin) : scene_(scene) {
  const auto count = static_cast<std::uint32_t>(scene.expansion.solids.size());
  const auto group_of = [&](std::uint32_t placed) {
    const std::uint32_t mother = scene.tables.volumes[scene.tables.sides[placed].mother].solid;
    return mother == none ? 0 : mother + 1;
  };
  first_daughter_.resize(count + 2);
  for (std::uint32_t i = 0; i < count; ++i) ++first_daughter_[group_of(i)];
  std::partial_sum(first_daughter_.begin(), first_daughter_.end(), first_daughter_.begin());
  daughters_.resize(count);
  for (std::uint32_t i = count; i-- > 0;) daughters_[--first_daughter_[group_of(i)]] = i;

  original_.resize(count + 1);
  std::iota(original_.begin(), original_.end(), 0U);
  if (const std::optional<VolumeTree>& tree = scene.detector.tree) {
    std::vector<std::uint32_t> first_copy(tree->logical.size(), none);
    for (std::uint32_t i = 0; i < count; ++i) {
      std::uint32_t& first = first_copy[scene.expansion.origins[i].in(*tree).logical];
      original_[i + 1] = first = std::min(first, i + 1);
    }
  }
  build(0, margin);
}

bool SolidTree::lie_apart(std::uint32_t placed, std::uint32_t other) const {
  if (!scene_.detector.tree) return false;
  const std::vector<Nesting::SolidInfo>& solids = scene_.nesting.solids;
  for (; solids[placed].mother != solids[other].mother; placed = solids[placed].mother - 1) {
    if (solids[placed].protrudes || solids[placed].mother == world_volume) return false;
  }
  const std::vector<std::uint32_t>& near = scene_.nesting.siblings[other];
  return placed != other && std::find(near.begin(), near.end(), placed) == near.end();
}

const BinaryBvh& SolidTree::build(std::uint32_t group, double margin) {
  if (const auto known = bvhs_.find(original_[group]); known != bvhs_.end()) return known->second;
  const Transform to_mother = inverse(frame_of(group));
  std::vector<Bounds> boxes;
  for (std::uint32_t i = first_daughter_[group]; i < first_daughter_[group + 1]; ++i) {
    const std::uint32_t placed = daughters_[i];
    const Transform placement = to_mother * scene_.expansion.to_world(placed);
    Bounds box = scene_.body(placed).bounds().transformed(placement).padded(
        scene_.tables.sides[placed].tolerance + margin);
    if (daughter_count(placed) > 0)
      box.add(build(placed + 1, margin)[0].bounds.transformed(placement));
    boxes.push_back(box);
  }
  return bvhs_[original_[group]] = BinaryBvh(boxes);
}

}  // namespace aktis

#include "drivers/app/scene_changes.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "geometry/scene/scene_data.hpp"

namespace aktis::app {
namespace {

/// Works out the world and the nesting again. That repeats warnings which the user has seen.
void arrange_again(Scene& scene, const BvhBuilder& builder) {
  Warnings known;
  scene.move({}, known, builder);
}

/// Exchanges values, and notes whether any two differed.
class Swapper {
 public:
  bool differed = false;

  template <class T>
  void values(T& a, T& b) {
    differed = differed || a != b;
    std::swap(a, b);
  }

  /// Two entries count as different only if their `trait` differs.
  template <class T, class Trait>
  void lists(std::vector<T>& a, std::vector<T>& b, const Trait& trait) {
    const auto agree = [&](const T& x, const T& y) { return trait(x) == trait(y); };
    differed = differed || !std::equal(a.begin(), a.end(), b.begin(), b.end(), agree);
    a.swap(b);
  }

  void items(std::vector<Item>& a, std::vector<Item>& b) {
    for (std::size_t i = 0; i < a.size(); ++i) {
      auto* solid = std::get_if<Solid>(&a[i].content);
      if (solid == nullptr) continue;
      auto& other = std::get<Solid>(b.at(i).content);
      values(solid->inside, other.inside);
      values(solid->outside, other.outside);
      values(solid->surface, other.surface);
    }
  }

  void hierarchies(VolumeTree& a, VolumeTree& b) {
    for (std::size_t i = 0; i < a.logical.size(); ++i) {
      values(a.logical[i].skin, b.logical.at(i).skin);
      values(a.logical[i].sensor, b.logical.at(i).sensor);
    }
    for (std::size_t i = 0; i < a.physical.size(); ++i) {
      values(a.physical[i].sensor, b.physical.at(i).sensor);
    }
    lists(a.borders, b.borders,
          [](const Border& border) { return std::tie(border.from, border.to, border.surface); });
  }
};

Bounds around(const std::vector<Source>& sources) {
  Bounds light;
  for (const Source& source : sources) {
    for (const Vec3d& corner : bounding_points(source)) light.add(corner);
  }
  return light;
}

bool is_same(const Bounds& a, const Bounds& b) { return a.lower == b.lower && a.upper == b.upper; }

}  // namespace

void swap_optics(Scene& scene, Detector& other, const BvhBuilder& builder) {
  Detector& own = scene.data().detector;
  Swapper swap;
  swap.lists(own.materials, other.materials, [](const Material& m) { return m.has_index; });
  swap.lists(own.surfaces, other.surfaces, can_detect);
  if (own.tree) {
    swap.hierarchies(*own.tree, other.tree.value());
  } else {
    swap.values(own.world, other.world);
    swap.items(own.items, other.items);
    for (std::size_t i = 0; i < own.parts.size(); ++i) {
      swap.items(own.parts[i].items, other.parts.at(i).items);
    }
  }
  if (swap.differed) arrange_again(scene, builder);
}

bool fit_world(Scene& scene, const std::vector<Source>& sources, const BvhBuilder& builder) {
  SceneData& data = scene.data();
  Bounds wanted = around(sources), had = std::exchange(data.light, wanted);
  for (std::uint32_t i = 0; i < data.expansion.solids.size() && !is_same(had, wanted); ++i) {
    const Bounds solid = data.world_bounds(i);
    had.add(solid);
    wanted.add(solid);
  }
  if (is_same(had, wanted)) return false;
  arrange_again(scene, builder);
  return true;
}

}  // namespace aktis::app

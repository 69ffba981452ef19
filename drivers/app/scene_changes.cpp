#include "drivers/app/scene_changes.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "geometry/scene/scene_data.hpp"

namespace aktis::library {
namespace {

/// Its warnings are those that the scene has given already.
void arrange_again(Scene& scene, const BvhBuilder& trees) {
  Warnings known;
  scene.move({}, known, trees);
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

  /// Of their entries, only the `trait` matters.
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

  void trees(VolumeTree& a, VolumeTree& b) {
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

void swap_optics(Scene& scene, Detector& other, const BvhBuilder& trees) {
  Detector& own = scene.data().detector;
  Swapper swap;
  swap.lists(own.materials, other.materials, [](const Material& m) { return m.has_index; });
  swap.lists(own.surfaces, other.surfaces, can_detect);
  if (own.tree) {
    swap.trees(*own.tree, other.tree.value());
  } else {
    swap.values(own.world, other.world);
    swap.items(own.items, other.items);
    for (std::size_t i = 0; i < own.parts.size(); ++i) {
      swap.items(own.parts[i].items, other.parts.at(i).items);
    }
  }
  if (swap.differed) arrange_again(scene, trees);
}

bool fit_world(Scene& scene, const std::vector<Source>& sources, const BvhBuilder& trees) {
  SceneData& data = scene.data();
  Bounds wanted = around(sources), had = std::exchange(data.light, wanted);
  for (std::uint32_t i = 0; i < data.expansion.solids.size() && !is_same(had, wanted); ++i) {
    const Bounds solid = data.world_bounds(i);
    had.add(solid);
    wanted.add(solid);
  }
  if (is_same(had, wanted)) return false;
  arrange_again(scene, trees);
  return true;
}

}  // namespace aktis::library

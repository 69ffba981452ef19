// Builds scenes with an explicit hierarchy of volumes.
#pragma once

#include "geometry/scene/scene_data.hpp"
#include "tests/support/audited_scene.hpp"

namespace aktis::test {

/// A volume's physical volume, logical volume and material all have the same index.
struct HierarchyExperiment : Experiment {
  explicit HierarchyExperiment(const Shape& world) {
    detector.materials.clear();
    detector.tree = VolumeTree{"tree", {}, {}, {}, 0};
    add_volume(none, world, {});
  }

  VolumeTree& hierarchy() { return detector.tree.value(); }

  std::uint32_t add_volume(std::uint32_t mother, const Shape& shape, const Transform& placement) {
    const std::uint32_t index = add(clear(1));
    LogicalVolume logical;
    logical.shape = static_cast<std::uint32_t>(detector.shapes.size());
    logical.material = index;
    detector.shapes.push_back(shape);
    hierarchy().logical.push_back(logical);
    hierarchy().physical.push_back({"v" + std::to_string(index), {{index, placement, 0}}, {}});
    if (mother != none) hierarchy().logical[mother].daughters.push_back(index);
    return index;
  }

  Scene scene(Warnings& warnings) const { return {detector, sources, warnings}; }
};

/// A scene's geometry without its face-neighbour maps, so that each contact takes the robust path.
class WithoutNeighbourMaps {
 public:
  explicit WithoutNeighbourMaps(const Scene& scene)
      : sides_(scene.data().tables.sides), view_(scene.data().host_view()) {
    for (Sides& sides : sides_) sides.first_neighbour_map = none;
  }

  GeometryView view() const {
    GeometryView view = view_;
    view.sides = sides_.data();
    return view;
  }

 private:
  std::vector<Sides> sides_;
  GeometryView view_;
};

}  // namespace aktis::test

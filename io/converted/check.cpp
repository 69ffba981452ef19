#include <algorithm>
#include <set>

#include "core/base/error.hpp"
#include "geometry/shapes/require.hpp"
#include "io/config/geometry/part_limits.hpp"
#include "io/converted/layout.hpp"

namespace aktis::converted {
namespace {

template <class T>
void check_index(const std::optional<std::uint32_t>& index, const std::vector<T>& list) {
  require(!index || *index < list.size(), "an index lies beyond its list");
}

bool is_point(const Vec3d& p) {
  return is_coordinate(p.x) && is_coordinate(p.y) && is_coordinate(p.z);
}

void check_placement(const Transform& t) {
  require(orthonormality_error(t.rotation) < 1e-6 && is_point(t.position),
          "a placement is not rigid");
}

void check_items(const std::vector<Item>& items, const Detector& detector) {
  for (const Item& item : items) {
    for (const Transform& placement : item.placements) check_placement(placement);
    if (const auto* use = std::get_if<PartUse>(&item.content)) {
      check_index(use->part, detector.parts);
      continue;
    }
    const auto& solid = std::get<Solid>(item.content);
    require(!solid.name.empty(), "a solid has no name");
    check_index(solid.shape, detector.shapes);
    check_index(solid.inside, detector.materials);
    check_index(solid.outside, detector.materials);
    check_index(solid.surface, detector.surfaces);
  }
}

void check_volumes(const VolumeTree& tree, const Detector& detector) {
  for (const LogicalVolume& volume : tree.logical) {
    check_index(volume.shape, detector.shapes);
    check_placement(volume.shape_placement);
    check_index(volume.material, detector.materials);
    check_index(volume.skin, detector.surfaces);
    check_index(volume.sensor, detector.surfaces);
    for (const std::uint32_t daughter : volume.daughters) check_index(daughter, tree.physical);
  }
  for (const PhysicalVolume& volume : tree.physical) {
    require(!volume.name.empty(), "a volume has no name");
    check_index(volume.sensor, detector.surfaces);
    for (const PhysicalVolume::Copy& copy : volume.copies) {
      check_index(copy.logical, tree.logical);
      check_placement(copy.placement);
    }
  }
  std::set<std::pair<std::uint32_t, std::uint32_t>> pairs;
  for (const Border& border : tree.borders) {
    check_index(border.from, tree.physical);
    check_index(border.to, tree.physical);
    check_index(border.surface, detector.surfaces);
    require(pairs.emplace(border.from, border.to).second, "a border is given twice");
  }
}

/// Each logical volume comes after all that it holds, so none holds itself.
void check_nesting(const VolumeTree& tree) {
  check_index(tree.world, tree.physical);
  const auto& world = tree.physical[tree.world].copies;
  require(world.size() == 1 && tree.logical[world[0].logical].shape, "the world is not one solid");
  std::set<std::uint32_t> placed{tree.world};
  std::vector<int> heights(tree.logical.size());
  for (std::size_t i = 0; i < tree.logical.size(); ++i) {
    for (const std::uint32_t daughter : tree.logical[i].daughters) {
      require(placed.insert(daughter).second, "a volume has two mothers");
      for (const PhysicalVolume::Copy& copy : tree.physical[daughter].copies) {
        require(copy.logical < i, "a volume comes before one that it holds");
        heights[i] = std::max(heights[i], heights[copy.logical] + 1);
      }
    }
    require(heights[i] <= limits::part_depth + 1, "volumes are nested too deeply");
  }
}

}  // namespace

void require(bool holds, const char* fault) {
  if (!holds) throw InputError("", fault);
}

bool is_valid(const Mesh& mesh) {
  if (!std::all_of(mesh.vertices.begin(), mesh.vertices.end(), is_point)) return false;
  for (const auto& [a, b, c] : mesh.triangles) {
    if (std::max({a, b, c}) >= mesh.vertices.size() || a == b || b == c || c == a) return false;
  }
  const auto is_error = [](double length) { return length >= 0 && is_coordinate(length); };
  const auto is_share = [](double share) { return share >= 0 && share <= 1; };
  return !mesh.triangles.empty() && is_error(mesh.rounding) && is_error(mesh.facet_error) &&
         is_share(mesh.relative_rounding) && is_share(mesh.least_rounding_share);
}

void check(const Detector& detector) {
  for (const Shape& shape : detector.shapes) {
    if (std::holds_alternative<CsgSolid>(shape)) continue;  // checked as it was read
    const auto* mesh = std::get_if<Mesh>(&shape);
    require(mesh != nullptr ? is_valid(*mesh)
                            : visit_kind(shape, [](const auto& kind) { return kind.is_valid(); }),
            "a shape is malformed");
  }
  check_index(detector.world, detector.materials);
  check_items(detector.items, detector);
  for (const Part& part : detector.parts) check_items(part.items, detector);
  config::check_part_limits(detector, [](const Item& item) { return item.placements.size(); });
  if (!detector.tree) return;
  require(detector.items.empty(), "it has both items and volumes");
  check_volumes(*detector.tree, detector);
  check_nesting(*detector.tree);
}

}  // namespace aktis::converted

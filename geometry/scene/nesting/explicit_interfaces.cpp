#include "geometry/scene/nesting/explicit_interfaces.hpp"

#include "geometry/navigation/boundary/explicit_interface.hpp"

namespace aktis {
namespace {

/// Collects the solids that may share a face with one whose box is `reach`.
struct Beside {
  const SceneData& scene;
  Bounds reach;
  std::vector<std::uint32_t> found{};

  /// A solid, and whatever comes to its surface; all that it holds, if it is entered in its midst.
  void add(std::uint32_t placed, bool in_midst) {
    const Nesting::SolidInfo& solid = scene.nesting.solids[placed];
    if (!scene.world_bounds(placed).padded(solid.tolerance).overlaps(reach)) return;
    found.push_back(placed);
    for (const std::uint32_t daughter : scene.nesting.volumes[solid.volume].contents) {
      const Nesting::SolidInfo& inner = scene.nesting.solids[daughter];
      if (in_midst || inner.touches_mother) add(daughter, in_midst || inner.protrudes);
    }
  }
};

void identify(SceneData& scene, const std::vector<bool>& detects) {
  const VolumeTree& tree = *scene.detector.tree;
  std::vector<Border> borders = tree.borders;
  std::sort(borders.begin(), borders.end(), [](const Border& a, const Border& b) {
    return std::pair(a.from, a.to) < std::pair(b.from, b.to);
  });
  std::vector<std::uint32_t> first(tree.physical.size() + 1);
  for (const Border& border : borders) {
    scene.tables.borders.push_back({border.to, border.surface});
    ++first[border.from + 1];
  }
  for (std::size_t i = 1; i < first.size(); ++i) first[i] += first[i - 1];

  std::vector<VolumeIdentity>& identities = scene.tables.identities;
  for (const Origin& origin : scene.expansion.origins) {
    const std::uint32_t index = origin.in(tree).logical;
    const LogicalVolume& logical = tree.logical[index];
    const std::uint32_t skin = logical.skin.value_or(none);
    // Light in a material without an index ends before it meets any surface.
    const bool skin_detects =
        skin != none && detects[skin] && scene.detector.materials[logical.material].has_index;
    identities.push_back(
        {origin.physical, index, origin.mother == none ? none : identities[origin.mother].logical,
         skin, tree.physical[origin.physical].sensor.value_or(logical.sensor.value_or(none)),
         first[origin.physical], first[origin.physical + 1] - first[origin.physical],
         skin_detects ? 1U : 0U});
  }
}

/// By placed solid: a photon may be detected on its way in.
std::vector<bool> find_credited(const SceneData& scene, const std::vector<bool>& detects) {
  const VolumeTree& tree = *scene.detector.tree;
  const GeometryView geometry = scene.host_view();
  std::vector<bool> behind_border(tree.physical.size());
  for (const Border& border : tree.borders) {
    if (detects[border.surface]) behind_border[border.to] = true;
  }
  std::vector<bool> credited(scene.expansion.solids.size());
  for (std::uint32_t i = 0; i < credited.size(); ++i) {
    const VolumeIdentity& own = geometry.identities[i];
    const bool by_itself =
        own.sensor != none ? detects[own.sensor]
                           : behind_border[own.physical] || (own.skin != none && detects[own.skin]);
    if (by_itself) credited[i] = true;
    if (own.skin_detects == 0) continue;
    for (const std::uint32_t other : solids_beside(scene, i)) {
      if (interface_between(geometry, i, other).detects) credited[other] = true;
    }
  }
  return credited;
}

}  // namespace

std::vector<std::uint32_t> solids_beside(const SceneData& scene, std::uint32_t placed) {
  const Nesting& nesting = scene.nesting;
  const double slack = scene.least_tolerance + 2 * nesting.solids[placed].tolerance;
  Beside beside{scene, scene.world_bounds(placed).padded(slack)};
  for (const std::uint32_t daughter : nesting.volumes[placed + 1].contents) {
    beside.add(daughter, false);
  }
  // Once a solid on the way out has jutted, the photon may be anywhere in those above.
  bool astray = false;
  for (std::uint32_t level = placed; level != 0;) {
    const Nesting::SolidInfo& solid = nesting.solids[level];
    for (const std::uint32_t sibling :
         astray ? nesting.volumes[solid.mother].contents : nesting.siblings[level]) {
      if (sibling != level) beside.add(sibling, astray || solid.shares_space);
    }
    level = solid.mother - 1;
    beside.found.push_back(level);
    astray = astray || solid.protrudes;
    if (!astray && !solid.touches_mother) break;
  }
  return std::move(beside.found);
}

void describe_interfaces(SceneData& scene) {
  std::vector<bool> detects;
  detects.reserve(scene.detector.surfaces.size());
  for (const Surface& surface : scene.detector.surfaces) detects.push_back(can_detect(surface));
  identify(scene, detects);
  const std::vector<bool> credited = find_credited(scene, detects);
  const GeometryView geometry = scene.host_view();
  for (std::uint32_t i = 0; i < credited.size(); ++i) {
    Sides& sides = scene.tables.sides[i];
    if (credited[i]) {
      sides.channel = static_cast<std::uint32_t>(scene.channels.size());
      scene.channels.push_back({i, volume_to_world(*scene.detector.tree, scene.expansion, i)});
    }
    if (i == 0) continue;
    const std::uint32_t mother = sides.mother - 1;
    sides.surface = interface_between(geometry, mother, i).surface;
    sides.exit_surface = interface_between(geometry, i, mother).surface;
    sides.exit_channel = scene.tables.sides[mother].channel;
  }
}

}  // namespace aktis

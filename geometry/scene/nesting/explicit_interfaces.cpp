// The surfaces and channels of an explicit hierarchy.
#include "core/base/assert.hpp"
#include "geometry/navigation/boundary/explicit_interface.hpp"
#include "geometry/scene/build_steps.hpp"
#include "geometry/scene/locate.hpp"

namespace aktis {
namespace {

/// Collects the solids that may share a face with one whose box is `reach`.
struct AdjacentSolids {
  const SceneData& scene;
  Bounds reach;
  std::vector<std::uint32_t> found{};

  /// Adds a solid and the descendants that reach its surface. If an overlap lets a photon enter it
  /// elsewhere than at its surface, all its descendants are added.
  void add(std::uint32_t placed, bool entered_inside) {
    const Nesting::SolidInfo& solid = scene.nesting.solids[placed];
    if (!scene.world_bounds(placed).padded(solid.tolerance).overlaps(reach)) return;
    found.push_back(placed);
    for (const std::uint32_t daughter : scene.nesting.volumes[solid.volume].contents) {
      const Nesting::SolidInfo& inner = scene.nesting.solids[daughter];
      if (entered_inside || inner.touches_mother) add(daughter, entered_inside || inner.protrudes);
    }
  }
};

void fill_identities(SceneData& scene, const std::vector<bool>& detects) {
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
  for (const VolumeOrigin& origin : scene.expansion.origins) {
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

/// By placed solid: whether a photon may be detected on entering it.
std::vector<bool> find_channels(const SceneData& scene, const std::vector<bool>& detects) {
  const VolumeTree& tree = *scene.detector.tree;
  const GeometryView geometry = scene.host_view();
  std::vector<bool> behind_border(tree.physical.size());
  for (const Border& border : tree.borders) {
    if (detects[border.surface]) behind_border[border.to] = true;
  }
  std::vector<bool> is_channel(scene.expansion.solids.size());
  for (std::uint32_t i = 0; i < is_channel.size(); ++i) {
    const VolumeIdentity& own = geometry.identities[i];
    const bool by_itself =
        own.sensor != none ? detects[own.sensor]
                           : behind_border[own.physical] || (own.skin != none && detects[own.skin]);
    if (by_itself) is_channel[i] = true;
    if (own.skin_detects == 0) continue;
    for (const std::uint32_t other : adjacent_solids(scene, i)) {
      if (interface_between(geometry, i, other).detects) is_channel[other] = true;
    }
  }
  return is_channel;
}

}  // namespace

std::vector<std::uint32_t> adjacent_solids(const SceneData& scene, std::uint32_t placed) {
  const Nesting& nesting = scene.nesting;
  const double slack = scene.least_tolerance + 2 * nesting.solids[placed].tolerance;
  AdjacentSolids adjacent{scene, scene.world_bounds(placed).padded(slack)};
  for (const std::uint32_t daughter : nesting.volumes[placed + 1].contents) {
    adjacent.add(daughter, false);
  }
  // Once a solid on the way out protrudes, the photon may be anywhere in its ancestors.
  bool left_mother = false;
  for (std::uint32_t level = placed; level != 0;) {
    const Nesting::SolidInfo& solid = nesting.solids[level];
    for (const std::uint32_t sibling :
         left_mother ? nesting.volumes[solid.mother].contents : nesting.siblings[level]) {
      if (sibling != level) adjacent.add(sibling, left_mother || solid.shares_space);
    }
    level = solid.mother - 1;
    adjacent.found.push_back(level);
    left_mother = left_mother || solid.protrudes;
    if (!left_mother && !solid.touches_mother) break;
  }
  return std::move(adjacent.found);
}

void assign_explicit_surfaces(SceneData& scene, const std::vector<bool>& detects) {
  fill_identities(scene, detects);
  const std::vector<bool> is_channel = find_channels(scene, detects);
  const GeometryView geometry = scene.host_view();
  for (std::uint32_t i = 0; i < is_channel.size(); ++i) {
    Sides& sides = scene.tables.sides[i];
    if (is_channel[i]) {
      sides.channel = static_cast<std::uint32_t>(scene.channels.size());
      scene.channels.push_back({i, volume_to_world(*scene.detector.tree, scene.expansion, i)});
    }
    if (i == 0) continue;
    const std::uint32_t mother = sides.mother - 1;  // placed solid n encloses volume n + 1
    AKTIS_ASSERT(sides.volume == i + 1 && mother < i);
    sides.surface = interface_between(geometry, mother, i).surface;
    sides.exit_surface = interface_between(geometry, i, mother).surface;
    sides.exit_channel = scene.tables.sides[mother].channel;
  }
}

}  // namespace aktis

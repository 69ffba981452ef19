#include "drivers/app/render/scene_analysis.hpp"

#include <bitset>
#include <map>

#include "core/base/format.hpp"
#include "geometry/mesh/topology.hpp"
#include "geometry/scene/locate.hpp"

namespace aktis::app {
namespace {

constexpr double typical_wavelength = 430;

double diagonal(const Bounds& bounds) { return bounds.empty() ? 0 : norm(bounds.size()); }

std::vector<SolidRole> optical_roles(const SceneData& scene) {
  std::vector<bool> blocking;
  for (const Surface& surface : scene.detector.surfaces) {
    const SurfaceProbabilities shares = approximate_probabilities(surface, typical_wavelength);
    blocking.push_back(shares.detect + shares.absorb + shares.diffuse + shares.specular >= 0.5);
  }
  std::vector<SolidRole> roles;
  for (const Sides& sides : scene.tables.sides) {
    const auto blocks = [&](std::uint32_t surface) { return surface != none && blocking[surface]; };
    SolidRole& role = roles.emplace_back();
    role.blocks_light = blocks(sides.surface) || blocks(sides.exit_surface);
    role.has_no_index = !scene.detector.materials[sides.inside].has_index;
    role.has_daughters =
        sides.volume != none && !scene.nesting.volumes[sides.volume].contents.empty();
  }
  for (const Channel& channel : scene.channels) roles[channel.solid].is_sensor = true;
  return roles;
}

/// In an explicit hierarchy, the bounds of the volumes that the sources' light cannot leave, since
/// media without an index enclose them. Empty if the light of any source is not enclosed so.
Bounds confines_of(const SceneData& scene, const std::vector<SolidRole>& roles,
                   const std::vector<Source>& sources) {
  Bounds confines;
  for (const Source& source : sources) {
    if (!has_one_position(source)) return {};
    std::uint32_t volume = locate(scene, source.position, {}).volume, outermost = world_volume;
    for (; volume > 1 && !roles[volume - 1].has_no_index;
         volume = scene.tables.sides[volume - 1].mother) {
      outermost = volume;
    }
    if (outermost == world_volume || !roles[volume - 1].has_no_index) return {};
    confines.add(scene.world_bounds(outermost - 1));
  }
  return confines;
}

/// An explicit hierarchy often has a cavern or a hall around the detector. The sensors, the sources
/// and the innermost solids that light can enter are its core; other solids count if they are not
/// much larger. If the light is `confined` to `core` as given, only the sensors add to that.
Bounds focus_of_hierarchy(const SceneData& scene, const std::vector<SolidRole>& roles, Bounds core,
                          bool confined) {
  const auto count = static_cast<std::uint32_t>(roles.size());
  Bounds all;
  bool optical = false;
  for (std::uint32_t placed = 1; placed < count; ++placed) {
    const SolidRole& role = roles[placed];
    all.add(scene.world_bounds(placed));
    if (!role.is_sensor && (confined || role.has_daughters || role.has_no_index)) continue;
    core.add(scene.world_bounds(placed));
    optical = true;
  }
  if (confined) return core;
  if (!optical) return all.empty() ? scene.world_bounds(0) : all;
  Bounds focus = core;
  for (std::uint32_t placed = 1; placed < count; ++placed) {
    Bounds with = scene.world_bounds(placed);
    if (!with.overlaps(core)) continue;
    with.add(core);
    const bool takes_part = !roles[placed].has_no_index || roles[placed].blocks_light;
    if (diagonal(with) <= (takes_part ? 2.5 : 1.1) * diagonal(core)) focus.add(with);
  }
  return focus;
}

/// The area of both sides of a sheet, or of the outside of a closed solid.
double visible_area(const Shape& shape, bool closed) {
  constexpr int segments = 16;
  const auto* mesh = std::get_if<Mesh>(&shape);
  return (closed ? 1 : 2) * (mesh != nullptr ? area(*mesh) : area(tessellate(shape, segments)));
}

bool sensors_line_walls(const SceneData& scene, const Bounds& focus) {
  constexpr std::size_t least_channels = 24;
  std::bitset<6> walls;
  for (const Channel& channel : scene.channels) {
    const Vec3d place = scene.world_bounds(channel.solid).centre() - focus.centre();
    int wall = -1;
    double farthest = 0.25;
    for (int axis = 0; axis < 3; ++axis) {
      const double share = std::abs(place[axis]) / focus.size()[axis];
      if (share > farthest) wall = 2 * axis + (place[axis] < 0 ? 1 : 0);
      farthest = std::max(farthest, share);
    }
    if (wall < 0) return false;
    walls.set(static_cast<std::size_t>(wall));
  }
  return scene.channels.size() >= least_channels && walls.count() >= 5;
}

}  // namespace

SceneAnalysis::SceneAnalysis(const Scene& scene_in, const std::vector<Source>& sources)
    : scene(scene_in.data()), roles(optical_roles(scene)) {
  const auto count = static_cast<std::uint32_t>(roles.size());
  const bool is_explicit = scene.detector.tree.has_value();
  if (is_explicit) focus = confines_of(scene, roles, sources);
  const bool confined = !focus.empty();
  if (is_explicit) {
    for (const Source& source : sources) {
      if (has_one_position(source)) focus.add(source.position);
    }
    focus = focus_of_hierarchy(scene, roles, focus, confined);
  } else {
    for (std::uint32_t placed = 0; placed < count; ++placed) focus.add(scene.world_bounds(placed));
  }
  if (diagonal(focus) == 0) focus = scene.world.padded(1);
  const Bounds surroundings = focus.padded((confined ? 0.005 : 0.1) * diagonal(focus));
  std::map<std::uint32_t, double> areas;
  const auto is_slender = [&](std::uint32_t placed) {
    const std::uint32_t shape = scene.solid(placed).shape;
    const auto [entry, is_new] = areas.try_emplace(shape);
    if (is_new)
      entry->second = visible_area(scene.detector.shapes[shape], scene.body(placed).encloses());
    return entry->second < 0.15 * focus.area();
  };
  for (std::uint32_t placed = 0; placed < count; ++placed) {
    const Bounds bounds = scene.world_bounds(placed);
    Bounds with = bounds;
    with.add(surroundings);
    roles[placed].is_large = diagonal(bounds) > 0.45 * diagonal(focus) && !is_slender(placed);
    const bool beyond = !roles[placed].is_sensor && diagonal(with) > diagonal(surroundings);
    if (!is_explicit || count == 1) continue;
    // What a drawn volume holds is drawn too, though its box, if turned, may reach further.
    const std::uint32_t mother = scene.expansion.origins[placed].mother;
    roles[placed].is_surrounding = mother == none || (beyond && roles[mother].is_surrounding);
  }
  is_lined = sensors_line_walls(scene, focus);
}

std::vector<VolumeParent> SceneAnalysis::parents() const {
  std::vector<VolumeParent> parents(scene.tables.volumes.size());
  for (std::uint32_t volume = 1; volume < parents.size(); ++volume) {
    const std::uint32_t solid = scene.tables.volumes[volume].solid;
    const std::uint32_t mother = scene.tables.sides[solid].mother;
    parents[volume] = {solid, mother < volume ? mother : world_volume};
  }
  return parents;
}

void make_drawable(Detector& detector, Warnings& warnings) {
  std::map<std::uint32_t, bool> open;
  const auto mend = [&](Item& item) {
    auto* const solid = std::get_if<Solid>(&item.content);
    if (solid == nullptr || solid->outside) return;
    const auto [known, is_new] = open.try_emplace(solid->shape, false);
    const Mesh* const mesh = std::get_if<Mesh>(&detector.shapes[solid->shape]);
    if (is_new && mesh != nullptr)
      known->second = !topology(*mesh).closed || signed_volume(*mesh) == 0;
    if (!known->second) return;
    solid->outside = detector.world;
    warnings.push_back({"drawn-as-sheet", item.where,
                        quote(solid->name) + " is not closed, and is drawn as a sheet."});
  };
  for (Item& item : detector.items) mend(item);
  for (Part& part : detector.parts) {
    for (Item& item : part.items) mend(item);
  }
}

}  // namespace aktis::app

#include "backends/sources/volume/region_volumes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/base/error.hpp"
#include "core/base/format.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis {
namespace {

bool may_hold_medium(const SceneData& scene, std::uint32_t volume, std::uint32_t medium) {
  const std::vector<std::uint32_t>& contents = scene.nesting.volumes[volume].contents;
  return scene.tables.volumes[volume].medium == medium ||
         std::any_of(contents.begin(), contents.end(), [&](std::uint32_t placed) {
           const Sides& sides = scene.tables.sides[placed];
           return sides.volume == none && (sides.inside == medium || sides.outside == medium);
         });
}

/// Advice for the user if `name` is that of a logical volume; else empty.
std::string placement_advice(const SceneData& scene, const std::string& name) {
  if (!scene.detector.tree) return "";
  const VolumeTree& tree = *scene.detector.tree;
  for (const PhysicalVolume& physical : tree.physical) {
    if (physical.copies.empty() || tree.logical[physical.copies[0].logical].name != name) continue;
    return "; that is a logical volume, so name a placement of it, such as " + quote(physical.name);
  }
  return "";
}

std::string why_empty(const SceneData& scene, const VolumeSource& source) {
  const std::string medium =
      source.medium ? quote(scene.detector.materials[*source.medium].name) : "";
  if (!source.solid) return "no part of the detector is filled with " + medium;
  const std::string solid = quote(*source.solid);
  bool named = false, closed = false;
  for (std::uint32_t placed = 0; placed < scene.expansion.solids.size(); ++placed) {
    if (scene.solid(placed).name != *source.solid) continue;
    named = true;
    closed = closed || scene.tables.sides[placed].volume != none;
  }
  if (!named)
    return "the detector has no solid named " + solid + placement_advice(scene, *source.solid);
  if (closed) return fmt::format("the solid {} holds no {}", solid, medium);
  return fmt::format(
      "{} is a sheet that is open or crosses another item, so it has no inside; name a \"medium\" "
      "in its place",
      solid);
}

/// In an explicit hierarchy, a point belongs to the last daughter that holds it, from the world
/// down.
class LimitFinder {
 public:
  explicit LimitFinder(const SceneData& scene) : scene_(scene) {}

  std::vector<LimitingVolume> of(std::uint32_t volume) {
    if (!scene_.detector.tree || volume == world_volume) return {};
    const std::uint32_t placed = volume - 1;
    const Nesting::SolidInfo& info = scene_.nesting.solids[placed];
    if (of_mothers_.count(info.mother) == 0) of_mothers_.emplace(info.mother, of(info.mother));
    std::vector<LimitingVolume> limits = of_mothers_[info.mother];
    if (info.protrudes) limits.push_back({info.mother, true});
    for (const std::uint32_t sibling : scene_.nesting.siblings[placed]) {
      if (sibling > placed && info.shares_space && scene_.nesting.solids[sibling].shares_space) {
        limits.push_back({sibling + 1, false});
      }
    }
    const auto is_idle = [&](const LimitingVolume& limit) { return spares(limit, placed); };
    limits.erase(std::remove_if(limits.begin(), limits.end(), is_idle), limits.end());
    return limits;
  }

 private:
  /// True only if the limit takes nothing from the solid.
  bool spares(const LimitingVolume& limit, std::uint32_t placed) const {
    const Body& other = scene_.body(limit.volume - 1);
    const Transform to_other =
        inverse(scene_.expansion.to_world(limit.volume - 1)) * scene_.expansion.to_world(placed);
    const Bounds box = scene_.body(placed).bounds().padded(-scene_.least_tolerance);
    if (other.is_wires())
      return !limit.is_ancestor && !other.bounds().overlaps(box.transformed(to_other));
    if (other.primitive() && other.primitive()->holds<Box::Prepared>() &&
        other.bounds().contains(box.transformed(to_other))) {
      return limit.is_ancestor;
    }
    return other.clear_of(box, to_other) && other.side(to_other.to_outer(box.centre()), 0) ==
                                                (limit.is_ancestor ? Side::inside : Side::outside);
  }

  const SceneData& scene_;
  std::unordered_map<std::uint32_t, std::vector<LimitingVolume>> of_mothers_;
};

/// Equal for volumes that are alike. Placements are rounded to half the bump distance.
std::vector<std::int64_t> likeness_of(const SceneData& scene, const VolumeCopy& copy,
                                      const std::vector<LimitingVolume>& limits) {
  const Volume& volume = scene.tables.volumes[copy.volume];
  if (volume.solid == none) return {};
  std::vector<std::int64_t> key{scene.solid(volume.solid).shape, volume.medium};
  const Transform to_own = inverse(scene.expansion.frames[copy.frame]);
  const auto add_rounded = [&](const Vec3d& a) {
    for (int axis = 0; axis < 3; ++axis) {
      key.push_back(std::llround(2 * a[axis] / scene.tables.bump_distance));
    }
  };
  const auto add_solid = [&](std::uint32_t placed, std::int64_t role) {
    key.insert(key.end(), {scene.solid(placed).shape, role});
    const Transform to_volume = to_own * scene.expansion.to_world(placed);
    const double size = scene.body(placed).bounds().extent();
    for (const Vec3d& row : {to_volume.rotation.x, to_volume.rotation.y}) add_rounded(size * row);
    add_rounded(to_volume.position);
  };
  if (scene.detector.tree) {
    key.push_back(scene.expansion.origins[volume.solid].in(*scene.detector.tree).logical);
  } else {
    for (const std::uint32_t placed : scene.nesting.volumes[copy.volume].contents) {
      const Sides& sides = scene.tables.sides[placed];
      if (sides.volume != none) add_solid(placed, 0);
      if (!divides_media(sides, copy.volume)) continue;
      add_solid(placed, 1);
      key.insert(key.end(), {sides.inside, sides.outside});
    }
  }
  for (std::uint32_t i = 0; i < copy.limits; ++i) {
    const LimitingVolume& limit = limits[copy.first_limit + i];
    add_solid(limit.volume - 1, limit.is_ancestor ? 2 : 3);
  }
  return key;
}

}  // namespace

std::vector<std::uint32_t> region_volumes(const SceneData& scene, const VolumeSource& source,
                                          const std::string& where) {
  std::vector<std::uint32_t> volumes;
  for (std::uint32_t volume = scene.detector.tree ? 1 : 0; volume < scene.tables.volumes.size();
       ++volume) {
    const std::uint32_t placed = scene.tables.volumes[volume].solid;
    if (source.solid && (placed == none || scene.solid(placed).name != *source.solid)) continue;
    if (!source.medium || may_hold_medium(scene, volume, *source.medium)) volumes.push_back(volume);
  }
  if (volumes.empty()) throw InputError(where, why_empty(scene, source));
  return volumes;
}

AlikeVolumes::AlikeVolumes(const SceneData& scene, const std::vector<std::uint32_t>& volumes) {
  LimitFinder finder(scene);
  std::map<std::vector<std::int64_t>, std::vector<VolumeCopy>> sets;
  for (const std::uint32_t volume : volumes) {
    const std::uint32_t placed = scene.tables.volumes[volume].solid;
    const std::vector<LimitingVolume> own = finder.of(volume);
    const VolumeCopy copy{
        volume, placed == none ? Expansion::world_frame : scene.expansion.solids[placed].frame,
        static_cast<std::uint32_t>(limits.size()), static_cast<std::uint32_t>(own.size())};
    limits.insert(limits.end(), own.begin(), own.end());
    sets[likeness_of(scene, copy, limits)].push_back(copy);
  }
  firsts = {0};
  for (const auto& set : sets) {
    copies.insert(copies.end(), set.second.begin(), set.second.end());
    firsts.push_back(static_cast<std::uint32_t>(copies.size()));
  }
}

std::vector<std::uint32_t> AlikeVolumes::solids_of(const SceneData& scene,
                                                   const VolumeCopy& copy) const {
  const Nesting::VolumeInfo& volume = scene.nesting.volumes[copy.volume];
  std::vector<std::uint32_t> solids;
  if (volume.solid != none) solids.push_back(volume.solid);
  for (const std::uint32_t placed : volume.contents) {
    const Sides& sides = scene.tables.sides[placed];
    if (sides.volume != none || divides_media(sides, copy.volume)) solids.push_back(placed);
  }
  for (std::uint32_t i = 0; i < copy.limits; ++i) {
    solids.push_back(limits[copy.first_limit + i].volume - 1);
  }
  return solids;
}

}  // namespace aktis

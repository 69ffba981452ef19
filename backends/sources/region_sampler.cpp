#include "backends/sources/region_sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/base/format.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis {
namespace {

/// The lowest acceptance rate. With 32,000 tries, one photon in 1e14 then finds no point.
constexpr double min_acceptance = 1e-3;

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

}  // namespace

std::vector<RegionBox> region_boxes(const SceneData& scene, const VolumeSource& source,
                                    const std::string& where) {
  std::vector<RegionBox> boxes;
  double volumes = 0, areas = 0;
  for (std::uint32_t volume = scene.detector.tree ? 1 : 0; volume < scene.tables.volumes.size();
       ++volume) {
    const std::uint32_t placed = scene.tables.volumes[volume].solid;
    if (source.solid && (placed == none || scene.solid(placed).name != *source.solid)) continue;
    if (source.medium && !may_hold_medium(scene, volume, *source.medium)) continue;
    const Bounds bounds = placed == none
                              ? scene.world.padded(-4 * scene.least_tolerance)
                              : scene.body(placed).bounds().padded(4 * scene.least_tolerance);
    const Transform frame = placed == none ? Transform{} : scene.expansion.to_world(placed);
    const Vec3d size = bounds.size();
    volumes += size.x * size.y * size.z;
    areas += 2 * bounds.area();
    boxes.push_back({frame * Transform{{}, bounds.centre()}, 0.5 * size, volumes, areas, volume});
  }
  if (boxes.empty()) throw InputError(where, why_empty(scene, source));
  return boxes;
}

RegionTrial::RegionTrial(const RegionBox& last, const std::vector<double>& lengths)
    : max_length(*std::max_element(lengths.begin(), lengths.end())) {
  if (max_length == 0) return;
  const double mean =
      std::accumulate(lengths.begin(), lengths.end(), 0.0) / static_cast<double>(lengths.size());
  points = mean * last.areas / 4 / last.volumes;  // Cauchy: the mean length is 4 V / S
  lines = mean / max_length;
}

double RegionTrial::choose(const std::string& where) const {
  if (points >= min_acceptance && prefers_points()) return 0;
  if (lines >= min_acceptance) return max_length;
  throw InputError(where, max_length == 0
                              ? "no space was found for the light: other solids fill the "
                                "region, or it is too small a part of the solid around it"
                              : "the region is too small a part of the solid around it to "
                                R"(be filled; make it a closed solid, and give that as "solid")");
}

}  // namespace aktis

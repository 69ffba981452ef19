#include "backends/sources/region_sampler.hpp"

#include <algorithm>
#include <numeric>

#include "geometry/scene/scene_data.hpp"

namespace aktis {
namespace {

/// With 32000 tries, one photon in 1e14 finds no place.
constexpr double least_share = 1e-3;
constexpr double points_for_a_line = 4;  ///< in cost

bool may_hold(const SceneData& scene, std::uint32_t volume, std::uint32_t medium) {
  const std::vector<std::uint32_t>& contents = scene.nesting.volumes[volume].contents;
  return scene.tables.volumes[volume].medium == medium ||
         std::any_of(contents.begin(), contents.end(), [&](std::uint32_t placed) {
           const Sides& sides = scene.tables.sides[placed];
           return sides.volume == none && (sides.inside == medium || sides.outside == medium);
         });
}

RegionBox box_of(const SceneData& scene, std::uint32_t volume) {
  const std::uint32_t placed = scene.tables.volumes[volume].solid;
  const Bounds bounds = placed == none
                            ? scene.world.padded(-4 * scene.least_tolerance)
                            : scene.body(placed).bounds().padded(4 * scene.least_tolerance);
  const Transform frame = placed == none ? Transform{} : scene.expansion.to_world(placed);
  const Vec3d size = bounds.size();
  return {frame * Transform{{}, bounds.centre()}, 0.5 * size, size.x * size.y * size.z,
          2 * bounds.area(), volume};
}

/// Advice, if `name` is that of a logical volume.
std::string placements(const SceneData& scene, const std::string& name) {
  if (!scene.detector.tree) return "";
  const VolumeTree& tree = *scene.detector.tree;
  for (const PhysicalVolume& physical : tree.physical) {
    if (physical.copies.empty() || tree.logical[physical.copies[0].logical].name != name) continue;
    return "; that is a logical volume, so name a placement of it, such as \"" + physical.name +
           '"';
  }
  return "";
}

std::string why_empty(const SceneData& scene, const VolumeSource& fill) {
  const std::string medium =
      fill.medium ? '"' + scene.detector.materials[*fill.medium].name + '"' : "";
  if (!fill.solid) return "no part of the detector is filled with " + medium;
  const std::string solid = '"' + *fill.solid + '"';
  bool named = false, closed = false;
  for (std::uint32_t placed = 0; placed < scene.expansion.solids.size(); ++placed) {
    if (scene.solid(placed).name != *fill.solid) continue;
    named = true;
    closed = closed || scene.tables.sides[placed].volume != none;
  }
  if (!named) return "the detector has no solid named " + solid + placements(scene, *fill.solid);
  if (closed) return "the solid " + solid + " holds no " + medium;
  return solid + R"( is a sheet that is open or crosses another item, so it has no inside; )" +
         R"(name a "medium" in its place)";
}

}  // namespace

std::vector<RegionBox> region_boxes(const SceneData& scene, const VolumeSource& fill,
                                    const std::string& where) {
  std::vector<RegionBox> boxes;
  for (std::uint32_t volume = scene.detector.tree ? 1 : 0; volume < scene.tables.volumes.size();
       ++volume) {
    const std::uint32_t placed = scene.tables.volumes[volume].solid;
    if (fill.solid && (placed == none || scene.solid(placed).name != *fill.solid)) continue;
    if (fill.medium && !may_hold(scene, volume, *fill.medium)) continue;
    RegionBox box = box_of(scene, volume);
    if (!boxes.empty()) {
      box.volumes += boxes.back().volumes;
      box.areas += boxes.back().areas;
    }
    boxes.push_back(box);
  }
  if (boxes.empty()) throw InputError(where, why_empty(scene, fill));
  return boxes;
}

Bounds bounds_of(const std::vector<RegionBox>& boxes) {
  Bounds all;
  for (const RegionBox& box : boxes) all.add(Bounds{-box.half, box.half}.transformed(box.to_world));
  return all;
}

RegionTrial::RegionTrial(const RegionBox& last, const std::vector<double>& lengths)
    : reach(*std::max_element(lengths.begin(), lengths.end())) {
  if (reach == 0) return;
  const double mean =
      std::accumulate(lengths.begin(), lengths.end(), 0.0) / static_cast<double>(lengths.size());
  points = mean * last.areas / 4 / last.volumes;  // Cauchy: the mean length is 4 V / S
  lines = mean / reach;
}

double RegionTrial::choose(const std::string& where) const {
  if (points >= least_share && points * points_for_a_line >= lines) return 0;
  if (lines >= least_share) return reach;
  throw InputError(where, reach == 0
                              ? "no space was found for the light: other solids fill the "
                                "region, or it is too small a part of the solid around it"
                              : "the region is too small a part of the solid around it to "
                                R"(be filled; make it a closed solid, and give that as "solid")");
}

}  // namespace aktis

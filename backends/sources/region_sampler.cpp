#include "backends/sources/region_sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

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

double volume_of(const Bounds& box) { return box.size().x * box.size().y * box.size().z; }

void append_box(std::vector<RegionBox>& boxes, const Bounds& box, const Transform& frame,
                std::uint32_t volume) {
  const RegionBox last = boxes.empty() ? RegionBox{} : boxes.back();
  boxes.push_back({frame * Transform{{}, box.centre()}, 0.5 * box.size(),
                   last.volumes + volume_of(box), last.areas + 2 * box.area(), volume});
}

/// Halves the boxes and drops those outside the body, until it fills a fair share of them.
std::vector<Bounds> boxes_covering(const Body& body, const Bounds& whole, std::size_t most) {
  constexpr double fair_share = 0.1;
  constexpr int max_halvings = 60;
  std::vector<Bounds> boxes{whole};
  for (int round = 0; round < max_halvings && 2 * boxes.size() <= most; ++round) {
    const double all = static_cast<double>(boxes.size()) * volume_of(boxes[0]);
    if (body.volume() >= fair_share * all) break;
    for (const Bounds& box : std::exchange(boxes, {})) {
      const int axis = largest_axis(box.size());
      const double middle = box.centre()[axis];
      for (const Bounds& half : {Bounds{box.lower, box.upper.with(axis, middle)},
                                 Bounds{box.lower.with(axis, middle), box.upper}}) {
        if (!body.clear_of(half, {}) || body.side(half.centre(), 0) == Side::inside) {
          boxes.push_back(half);
        }
      }
    }
    AKTIS_ASSERT(!boxes.empty());
  }
  return boxes;
}

}  // namespace

std::vector<RegionBox> region_boxes(const SceneData& scene, const VolumeSource& source,
                                    const std::string& where) {
  std::vector<RegionBox> boxes;
  for (std::uint32_t volume = scene.detector.tree ? 1 : 0; volume < scene.tables.volumes.size();
       ++volume) {
    const std::uint32_t placed = scene.tables.volumes[volume].solid;
    if (source.solid && (placed == none || scene.solid(placed).name != *source.solid)) continue;
    if (source.medium && !may_hold_medium(scene, volume, *source.medium)) continue;
    const Bounds bounds = placed == none
                              ? scene.world.padded(-4 * scene.least_tolerance)
                              : scene.body(placed).bounds().padded(4 * scene.least_tolerance);
    const Transform frame = placed == none ? Transform{} : scene.expansion.to_world(placed);
    append_box(boxes, bounds, frame, volume);
  }
  if (boxes.empty()) throw InputError(where, why_empty(scene, source));
  return boxes;
}

std::vector<RegionBox> tightened(const SceneData& scene, const std::vector<RegionBox>& boxes) {
  constexpr std::size_t most_in_all = 1 << 18, most_for_a_solid = 1 << 15;
  const std::size_t most = std::min(most_in_all / boxes.size(), most_for_a_solid);
  std::map<const Body*, std::vector<Bounds>> covers;
  std::vector<RegionBox> result;
  for (const RegionBox& box : boxes) {
    const std::uint32_t placed = scene.tables.volumes[box.volume].solid;
    if (placed == none || !scene.body(placed).is_csg()) {
      append_box(result, {-box.half, box.half}, box.to_world, box.volume);
      continue;
    }
    const Body& body = scene.body(placed);
    std::vector<Bounds>& cover = covers[&body];
    if (cover.empty())
      cover = boxes_covering(body, body.bounds().padded(4 * scene.least_tolerance), most);
    for (const Bounds& part : cover) {
      append_box(result, part, scene.expansion.to_world(placed), box.volume);
    }
  }
  return result;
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

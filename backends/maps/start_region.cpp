#include "backends/maps/start_region.hpp"

#include <algorithm>
#include <array>

#include "geometry/scene/locate.hpp"

namespace aktis {
namespace {

/// What a volume holds at any depth.
struct VolumeContents {
  std::uint32_t channels = 0;   ///< not counting the volume itself
  std::uint32_t sensor = none;  ///< the placed solid of one of them
  /// A scintillating material, its own included; `several` if there are different ones.
  std::uint32_t scintillator = none;

  static constexpr std::uint32_t several = none - 1;
};

class SensorFinder {
 public:
  SensorFinder(const SceneData& scene, const VoxelGrid& grid)
      : scene_(&scene),
        grid_{grid.lower, grid.upper},
        detects_(scene.expansion.solids.size()),
        contents_(scene.tables.volumes.size()) {
    for (const Channel& channel : scene.channels) {
      detects_[channel.solid] = true;
      for (std::uint32_t volume = scene.tables.sides[channel.solid].mother; volume != world_volume;
           volume = mother_of(volume)) {
        ++contents_[volume].channels;
        contents_[volume].sensor = channel.solid;
      }
    }
    for (std::uint32_t inner = 1; inner < contents_.size(); ++inner) {
      const std::uint32_t medium = scene.tables.volumes[inner].medium;
      if (!scene.detector.materials[medium].scintillation) continue;
      for (std::uint32_t volume = inner; volume != world_volume; volume = mother_of(volume)) {
        std::uint32_t& known = contents_[volume].scintillator;
        known = known == none || known == medium ? medium : VolumeContents::several;
      }
    }
  }

  bool is_within_sensor(std::uint32_t volume) const {
    for (; volume != world_volume; volume = mother_of(volume)) {
      if (is_sensor(volume) && !is_vessel(volume)) return true;
    }
    return false;
  }

 private:
  std::uint32_t solid_of(std::uint32_t volume) const {
    return scene_->tables.volumes[volume].solid;
  }
  std::uint32_t mother_of(std::uint32_t volume) const {
    return scene_->tables.sides[solid_of(volume)].mother;
  }

  /// The three sizes of a solid's bounding box in its own frame, in ascending order.
  std::array<double, 3> sizes_of(std::uint32_t placed) const {
    const Vec3d size = scene_->body(placed).bounds().size();
    std::array<double, 3> sizes{size.x, size.y, size.z};
    std::sort(sizes.begin(), sizes.end());
    return sizes;
  }

  /// Whether a volume detects, or is the envelope of one channel, as a photomultiplier's glass is.
  bool is_sensor(std::uint32_t volume) const {
    const VolumeContents& contents = contents_[volume];
    if (contents.channels == 0) return detects_[solid_of(volume)];
    return contents.channels == 1 &&
           2 * sizes_of(contents.sensor)[2] >= sizes_of(solid_of(volume))[1];
  }

  /// Whether the light to be mapped is made inside a volume, as in a tank whose wall detects.
  bool is_vessel(std::uint32_t volume) const {
    const VolumeContents& contents = contents_[volume];
    const std::uint32_t around = scene_->tables.volumes[mother_of(volume)].medium;
    if (contents.scintillator != none && contents.scintillator != around) return true;
    const Bounds box = scene_->world_bounds(solid_of(volume));
    const Bounds inner = box.padded(-scene_->least_tolerance);
    if (inner.distance(grid_.lower) == 0 && inner.distance(grid_.upper) == 0) return true;
    const Vec3d shared =
        highest(lowest(box.upper, grid_.upper) - highest(box.lower, grid_.lower), Vec3d{});
    const Vec3d all = grid_.size();
    const std::size_t channels = contents.channels + (detects_[solid_of(volume)] ? 1 : 0);
    return channels == scene_->channels.size() &&
           2 * shared.x * shared.y * shared.z > all.x * all.y * all.z;
  }

  const SceneData* scene_;
  Bounds grid_;
  std::vector<bool> detects_;             ///< by placed solid
  std::vector<VolumeContents> contents_;  ///< by volume
};

/// Open sheets enclose no volume, so sensors made of them are known by their materials. Returns 1
/// for each such material, or nothing if there is none. `volumes` is 1 for the volumes outside
/// sensors.
std::vector<std::uint8_t> media_of_sheet_sensors(const SceneData& scene, const VoxelGrid& grid,
                                                 const std::vector<std::uint8_t>& volumes) {
  std::vector<std::uint8_t> excluded(scene.detector.materials.size());
  for (const Channel& channel : scene.channels) {
    const Sides& sides = scene.tables.sides[channel.solid];
    if (sides.volume != none || volumes[sides.mother] == 0) continue;
    for (const std::uint32_t medium : {sides.inside, sides.outside}) {
      excluded[medium] = scene.detector.materials[medium].scintillation ? 0 : 1;
    }
  }
  for (std::uint32_t volume = 0; volume < volumes.size(); ++volume) {
    if (volumes[volume] != 0) excluded[scene.tables.volumes[volume].medium] = 0;
  }
  const auto is_empty = [&] { return std::count(excluded.begin(), excluded.end(), 1) == 0; };
  if (is_empty()) return {};
  // A material that fills a quarter of the grid is the content of a vessel whose walls detect.
  const VoxelGrid points{grid.lower, grid.upper, {5, 5, 5}};
  std::vector<std::uint32_t> finds(excluded.size());
  for (std::uint32_t i = 0; i < points.voxels(); ++i) {
    const std::uint32_t medium = locate(scene, points.centre(i), std::nullopt).medium;
    if (4 * ++finds[medium] > points.voxels()) excluded[medium] = 0;
  }
  return is_empty() ? std::vector<std::uint8_t>{} : excluded;
}

}  // namespace

StartRegion::StartRegion(const SceneData& scene, const VoxelGrid& grid,
                         std::optional<std::uint32_t> medium)
    : volumes_(scene.tables.volumes.size(), 1), medium_(medium.value_or(none)) {
  if (scene.detector.tree) volumes_[world_volume] = 0;
  if (medium) return;
  const SensorFinder finder(scene, grid);
  for (std::uint32_t volume = 1; volume < volumes_.size(); ++volume) {
    if (finder.is_within_sensor(volume)) volumes_[volume] = 0;
  }
  excluded_media_ = media_of_sheet_sensors(scene, grid, volumes_);
}

}  // namespace aktis

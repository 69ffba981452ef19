#include "backends/maps/make/thin_voxels.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "backends/device/runtime/helper_thread.hpp"
#include "backends/sources/volume/region_volumes.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis {
namespace {

constexpr std::size_t max_search_threads = 8, voxels_per_thread = 8;

/// How finely a voxel's boxes are cut, and how many lines then measure the medium in them.
struct Effort {
  std::size_t boxes;
  std::uint32_t lines;
};
constexpr Effort first_effort{4, 64}, full_effort{64, 1024};
constexpr double sufficient_share = 0.1;  ///< the medium's share that makes the first effort enough
constexpr int max_halvings = 48;

bool meets_faces(const GeometryView& geometry, std::uint32_t volume, const Bounds& box) {
  return !box_is_clear(geometry, volume, box.centre(), cast<float>(0.5 * box.size()));
}

std::pair<Bounds, Bounds> split_box(const Bounds& box, int axis) {
  const double middle = box.centre()[axis];
  return {{box.lower, box.upper.with(axis, middle)}, {box.lower.with(axis, middle), box.upper}};
}

}  // namespace

/// The search within one voxel.
class ThinSearch::Voxel {
 public:
  Voxel(const ThinSearch& search, const Location& anchor)
      : geometry_(search.geometry_), medium_(search.medium_), anchor_(anchor) {}

  ThinVoxels search(const std::vector<VolumeBox>& parts) {
    for (const VolumeBox& part : parts) keep(part);
    ThinVoxels found{{ThinVoxel{}}, {}};
    for (const Effort& effort : {first_effort, full_effort}) {
      refine(effort.boxes);
      if (parts_.empty()) return {{ThinVoxel{}}, {}};
      if (measure(effort.lines, found) >= sufficient_share) break;
    }
    return found;
  }

 private:
  bool may_hold(std::uint32_t volume, const Bounds& box) const {
    if (meets_faces(geometry_, volume, box)) return true;
    const Location at = move_towards(geometry_, anchor_, box.centre());
    return at.volume == volume && (medium_ == none || at.medium == medium_);
  }

  /// Keeps a box, after cutting off those halves of it that hold none of the medium.
  void keep(VolumeBox part) {
    if (!may_hold(part.volume, part.box)) return;
    for (int axis = 0; axis < 3; ++axis) {
      while (part.box.size()[axis] > 16 * surface_tolerance(geometry_)) {
        const auto [low, high] = split_box(part.box, axis);
        const bool in_low = may_hold(part.volume, low), in_high = may_hold(part.volume, high);
        if (!in_low && !in_high) return;
        if (in_low && in_high) break;
        part.box = in_low ? low : high;
      }
    }
    parts_.push_back(part);
  }

  void refine(std::size_t max_boxes) {
    for (int i = 0; i < max_halvings && 2 * parts_.size() <= max_boxes; ++i) {
      for (const VolumeBox& part : std::exchange(parts_, {})) {
        const auto [low, high] = split_box(part.box, largest_axis(part.box.size()));
        keep({low, part.volume});
        keep({high, part.volume});
      }
    }
  }

  /// Fills `found` from trial lines, and returns the medium's share of the boxes' volume.
  double measure(std::uint32_t lines, ThinVoxels& found) const {
    found.boxes.clear();
    double volumes = 0, areas = 0;
    for (const auto& [box, volume] : parts_) {
      const Vec3d size = box.size();
      volumes += size.x * size.y * size.z;
      areas += 2 * box.area();
      found.boxes.push_back({box.centre(), 0.5 * size, volumes, areas, volume});
    }
    ThinVoxel& voxel = found.voxels.front();
    voxel = {{anchor_.position, anchor_.volume, anchor_.medium},
             {},
             0,
             static_cast<std::uint32_t>(parts_.size())};
    const RegionSampler region = voxel.region(geometry_, found.boxes.data(), medium_);
    std::vector<double> lengths(lines);
    for (std::uint32_t line = 0; line < lines; ++line) {
      lengths[line] = region.trace_trial_line(line, 1e300, voxel.fallback);
    }
    const RegionTrial trial(found.boxes.back(), lengths);
    if (trial.max_length <= 2 * surface_tolerance(geometry_)) {
      found = {{ThinVoxel{}}, {}};
      return 0;
    }
    const auto longest = std::max_element(lengths.begin(), lengths.end()) - lengths.begin();
    region.trace_trial_line(longest, trial.max_length / 2, voxel.fallback);
    voxel.max_length = trial.prefers_points() ? 0 : trial.max_length;
    return trial.points;
  }

  GeometryView geometry_;
  std::uint32_t medium_;
  Location anchor_;
  std::vector<VolumeBox> parts_;
};

ThinSearch::ThinSearch(const SceneData& scene, const StartView& start, const std::string& where)
    : geometry_(scene.host_view()), medium_(start.medium) {
  // A RegionSampler cannot exclude media, so a voxel that a sensor of sheets nearly fills gets no
  // photons.
  if (start.excluded_media != nullptr) return;
  VolumeSource source;
  if (medium_ != none) source.medium = medium_;
  const double margin = 4 * scene.least_tolerance;
  for (const std::uint32_t volume : region_volumes(scene, source, where)) {
    if (start.volumes[volume] == 0) continue;
    const std::uint32_t placed = scene.tables.volumes[volume].solid;
    volumes_.push_back(
        {placed == none ? scene.world.padded(-margin) : scene.world_bounds(placed).padded(margin),
         volume});
  }
}

/// Each volume goes down a BVH over the candidates, whose node i has the children 2 i and 2 i + 1.
std::vector<std::vector<ThinSearch::VolumeBox>> ThinSearch::boxes_of(
    const std::vector<Candidate>& candidates) const {
  std::size_t leaves = 1;
  while (leaves < candidates.size()) leaves *= 2;
  std::vector<Bounds> nodes(2 * leaves);
  for (std::size_t i = 0; i < candidates.size(); ++i) nodes[leaves + i] = candidates[i].box;
  for (std::size_t i = 2 * leaves - 1; i > 1; --i) nodes[i / 2].add(nodes[i]);

  std::vector<std::vector<VolumeBox>> parts(candidates.size());
  std::vector<std::size_t> pending;
  for (const auto& [around, volume] : volumes_) {
    for (pending = {1}; !pending.empty();) {
      const std::size_t node = pending.back();
      pending.pop_back();
      const Bounds box{highest(nodes[node].lower, around.lower),
                       lowest(nodes[node].upper, around.upper)};
      const Vec3d size = box.size();
      if (std::min({size.x, size.y, size.z}) <= 0 || !meets_faces(geometry_, volume, box)) continue;
      if (node >= leaves) {
        parts[node - leaves].push_back({box, volume});
      } else {
        pending.insert(pending.end(), {2 * node, 2 * node + 1});
      }
    }
  }
  return parts;
}

ThinVoxels ThinSearch::operator()(const std::vector<Candidate>& candidates) const {
  const std::vector<std::vector<VolumeBox>> parts = boxes_of(candidates);
  std::vector<ThinVoxels> each(candidates.size());
  std::atomic<std::size_t> next{0};
  const auto work = [&] {
    for (std::size_t i = next++; i < each.size(); i = next++) {
      each[i] = Voxel(*this, candidates[i].anchor).search(parts[i]);
    }
  };
  const auto busy = static_cast<std::size_t>(
      std::count_if(parts.begin(), parts.end(), [](const auto& own) { return !own.empty(); }));
  std::vector<std::future<void>> threads;
  while (threads.size() + 1 < std::min(busy / voxels_per_thread, max_search_threads)) {
    threads.push_back(in_helper_thread(work));
  }
  work();
  for (std::future<void>& thread : threads) thread.get();

  ThinVoxels all;
  for (const ThinVoxels& one : each) {
    all.voxels.push_back(one.voxels.front());
    all.voxels.back().first_box = static_cast<std::uint32_t>(all.boxes.size());
    all.boxes.insert(all.boxes.end(), one.boxes.begin(), one.boxes.end());
  }
  return all;
}

}  // namespace aktis

#include "backends/maps/make/thin_voxels.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "backends/device/helper_thread.hpp"
#include "geometry/scene/scene_data.hpp"

namespace aktis {
namespace {

constexpr std::size_t most_threads = 8, voxels_for_a_thread = 8;

/// How finely a voxel's boxes are cut, and how many lines then measure the medium in them.
struct Effort {
  std::size_t boxes;
  std::uint32_t lines;
};
constexpr Effort first_effort{4, 64}, full_effort{64, 1024};
constexpr double bulky_share = 0.1;  ///< of the boxes, at which the first effort is enough
constexpr int most_halvings = 48;

bool meets_faces(const GeometryView& geometry, std::uint32_t volume, const Bounds& box) {
  return !box_is_clear(geometry, volume, box.centre(), cast<float>(0.5 * box.size()));
}

std::pair<Bounds, Bounds> halves(const Bounds& box, int axis) {
  const auto with_middle = [&](Vec3d corner) {
    (axis == 0 ? corner.x : axis == 1 ? corner.y : corner.z) = box.centre()[axis];
    return corner;
  };
  return {{box.lower, with_middle(box.upper)}, {with_middle(box.lower), box.upper}};
}

int longest_axis(const Bounds& box) {
  const Vec3d size = box.size();
  return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

}  // namespace

/// The search within one voxel.
class ThinSearch::Voxel {
 public:
  Voxel(const ThinSearch& search, const Location& anchor)
      : geometry_(search.geometry_), medium_(search.medium_), anchor_(anchor) {}

  ThinVoxels search(const std::vector<Patch>& patches) {
    for (const Patch& patch : patches) keep(patch);
    ThinVoxels found{{ThinVoxel{}}, {}};
    for (const Effort& effort : {first_effort, full_effort}) {
      refine(effort.boxes);
      if (patches_.empty()) return {{ThinVoxel{}}, {}};
      if (measure(effort.lines, found) >= bulky_share) break;
    }
    return found;
  }

 private:
  bool may_hold(std::uint32_t volume, const Bounds& box) const {
    if (meets_faces(geometry_, volume, box)) return true;
    const Location at = move_towards(geometry_, anchor_, box.centre());
    return at.volume == volume && (medium_ == none || at.medium == medium_);
  }

  /// Without the halves that hold none of the medium.
  void keep(Patch patch) {
    if (!may_hold(patch.volume, patch.box)) return;
    for (int axis = 0; axis < 3; ++axis) {
      while (patch.box.size()[axis] > 16 * surface_tolerance(geometry_)) {
        const auto [low, high] = halves(patch.box, axis);
        const bool in_low = may_hold(patch.volume, low), in_high = may_hold(patch.volume, high);
        if (!in_low && !in_high) return;
        if (in_low && in_high) break;
        patch.box = in_low ? low : high;
      }
    }
    patches_.push_back(patch);
  }

  void refine(std::size_t most) {
    for (int i = 0; i < most_halvings && 2 * patches_.size() <= most; ++i) {
      for (const Patch& patch : std::exchange(patches_, {})) {
        const auto [low, high] = halves(patch.box, longest_axis(patch.box));
        keep({low, patch.volume});
        keep({high, patch.volume});
      }
    }
  }

  /// Returns the medium's share of the boxes.
  double measure(std::uint32_t lines, ThinVoxels& found) const {
    found.boxes.clear();
    double volumes = 0, areas = 0;
    for (const auto& [box, volume] : patches_) {
      const Vec3d size = box.size();
      volumes += size.x * size.y * size.z;
      areas += 2 * box.area();
      found.boxes.push_back({{{}, box.centre()}, 0.5 * size, volumes, areas, volume});
    }
    ThinVoxel& voxel = found.voxels.front();
    voxel = {{anchor_.position, anchor_.volume, anchor_.medium},
             {},
             0,
             static_cast<std::uint32_t>(patches_.size())};
    const Region region = voxel.region(geometry_, found.boxes.data(), medium_);
    const auto follow = [&](std::uint64_t line, double depth) {
      return region.follow(draw_uniforms(0, {line}, 0, 0), draw_uniforms(0, {line}, 0, 1), depth,
                           voxel.fallback);
    };
    std::vector<double> lengths(lines);
    for (std::uint32_t line = 0; line < lines; ++line) lengths[line] = follow(line, 1e300);
    const RegionTrial trial(found.boxes.back(), lengths);
    if (trial.reach <= 2 * surface_tolerance(geometry_)) {
      found = {{ThinVoxel{}}, {}};
      return 0;
    }
    follow(std::max_element(lengths.begin(), lengths.end()) - lengths.begin(), trial.reach / 2);
    voxel.reach = 4 * trial.points >= trial.lines ? 0 : trial.reach;  // a line costs 4 points
    return trial.points;
  }

  GeometryView geometry_;
  std::uint32_t medium_;
  Location anchor_;
  std::vector<Patch> patches_;
};

ThinSearch::ThinSearch(const SceneData& scene, const StartView& start, const std::string& where)
    : geometry_(scene.host_view()), medium_(start.medium) {
  // A Region cannot bar media, so a voxel that such a sensor all but fills gets no photons.
  if (start.barred_media != nullptr) return;
  VolumeSource fill;
  if (medium_ != none) fill.medium = medium_;
  for (const RegionBox& box : region_boxes(scene, fill, where)) {
    if (start.volumes[box.volume] == 0) continue;
    volumes_.push_back({Bounds{-box.half, box.half}.transformed(box.to_world), box.volume});
  }
}

/// Each volume goes down a BVH over the candidates, whose node i has the children 2 i and 2 i + 1.
std::vector<std::vector<ThinSearch::Patch>> ThinSearch::patches_of(
    const std::vector<Candidate>& candidates) const {
  std::size_t leaves = 1;
  while (leaves < candidates.size()) leaves *= 2;
  std::vector<Bounds> nodes(2 * leaves);
  for (std::size_t i = 0; i < candidates.size(); ++i) nodes[leaves + i] = candidates[i].box;
  for (std::size_t i = 2 * leaves - 1; i > 1; --i) nodes[i / 2].add(nodes[i]);

  std::vector<std::vector<Patch>> patches(candidates.size());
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
        patches[node - leaves].push_back({box, volume});
      } else {
        pending.insert(pending.end(), {2 * node, 2 * node + 1});
      }
    }
  }
  return patches;
}

ThinVoxels ThinSearch::operator()(const std::vector<Candidate>& candidates) const {
  const std::vector<std::vector<Patch>> patches = patches_of(candidates);
  std::vector<ThinVoxels> each(candidates.size());
  std::atomic<std::size_t> next{0};
  const auto work = [&] {
    for (std::size_t i = next++; i < each.size(); i = next++) {
      each[i] = Voxel(*this, candidates[i].anchor).search(patches[i]);
    }
  };
  const auto busy = static_cast<std::size_t>(
      std::count_if(patches.begin(), patches.end(), [](const auto& own) { return !own.empty(); }));
  std::vector<std::future<void>> threads;
  while (threads.size() + 1 < std::min(busy / voxels_for_a_thread, most_threads)) {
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

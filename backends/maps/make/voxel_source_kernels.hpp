// The implementation of VoxelSource, for any Kokkos execution space.
#pragma once

#include <algorithm>
#include <optional>

#include "backends/device/kokkos_ext.hpp"
#include "backends/device/memory/buffers.hpp"
#include "backends/device/memory/device_scene.hpp"
#include "backends/maps/make/classify_kernels.hpp"
#include "backends/maps/make/thin_voxels.hpp"
#include "core/physics/optics_tables.hpp"
#include "geometry/scene/locate.hpp"

namespace aktis {

/// A thin voxel is marked as a mixed one whose `medium` is none. Its `slot` indexes the ThinVoxels.
AKTIS_FUNCTION bool is_thin(const VoxelLocation& location) { return location.medium == none; }

/// Samples the start points of photons in mixed voxels, by rejection. The transport kernel samples
/// those of all other voxels itself.
struct StartSampler {
  static constexpr std::uint32_t tries = 8192;

  VoxelClassifier classifier;
  const ClassifiedBox* subvoxels;
  const VoxelLocation* octants;
  std::uint64_t seed;
  VoxelEmissions emissions;
  StartPoint* start_points;

  /// Without `Navigates`, it gives up and returns false if the photon needs the navigator.
  template <bool Navigates>
  AKTIS_FUNCTION bool place(std::uint32_t index, const VoxelEmission& emission) const {
    const PhotonId id = emissions.id(index);
    const ClassifiedBox* own =
        subvoxels + std::size_t{emission.location.slot} * classifier.subvoxels();
    const auto octant_coordinate = [&](float u) {
      return static_cast<std::uint32_t>(u * static_cast<float>(2 * classifier.per_edge));
    };
    const auto accept = [&](const Location& at) {
      start_points[index] = {at.position, at.volume, at.medium};
      return true;
    };
    AKTIS_NO_UNROLL
    for (std::uint32_t draw = 1; draw <= tries; ++draw) {
      const Uniforms u = draw_uniforms(seed, id, 0, draw);
      const std::uint32_t x = octant_coordinate(u.a), y = octant_coordinate(u.b),
                          z = octant_coordinate(u.c);
      const ClassifiedBox& subvoxel =
          own[(x / 2 * classifier.per_edge + y / 2) * classifier.per_edge + z / 2];
      VoxelLocation location{subvoxel.kind, subvoxel.anchor.volume, subvoxel.anchor.medium};
      if (subvoxel.octant_slot != none)
        location = octants[8 * subvoxel.octant_slot + x % 2 * 4 + y % 2 * 2 + z % 2];
      if (location.kind == VoxelLocation::Kind::dark) continue;
      const Vec3d target = emission.box.point(u);
      if (location.kind == VoxelLocation::Kind::clear)
        return accept({target, location.volume, location.medium});
      if (!Navigates) return false;
      const Location at = move_towards(classifier.geometry, subvoxel.anchor, target);
      if (classifier.start.holds(at)) return accept(at);
    }
    // Reached only if the probes much overestimated the medium's share of the voxel.
    while (!own->in_region) ++own;
    return accept(own->anchor);
  }
};

/// The photons that need the navigator, compacted in any order so that every thread of a warp gets
/// one. Runs of photons go to several lists in turn, since threads would contend for the counter of
/// a single list.
struct NavigationQueue {
  static constexpr std::uint32_t lists = 64, run = 64;
  static constexpr std::uint32_t stride = 32;  ///< between two counters

  std::uint32_t *photons, *counters;
  std::uint32_t capacity;  ///< in each list

  static std::uint32_t capacity_for(std::uint32_t count) {
    return (count / (lists * run) + 1) * run;
  }

  AKTIS_FUNCTION void add(std::uint32_t photon) const {
    const std::size_t list = photon / run % lists;
    photons[list * capacity + Kokkos::atomic_fetch_add(&counters[list * stride], 1U)] = photon;
  }

  /// Returns none beyond the end of the list.
  AKTIS_FUNCTION std::uint32_t at(std::size_t list, std::uint32_t place) const {
    return place < counters[list * stride] ? photons[list * capacity + place] : none;
  }
};

/// Places the photons that need no navigation, and queues the others. A row of 32 threads takes
/// several rows of photons, so that it skips quickly over voxels without a face.
struct PlaceWithoutNavigation {
  static constexpr std::uint32_t row = 32, rows = 8;

  StartSampler sampler;
  NavigationQueue queue;
  std::uint32_t photons;

  std::uint32_t threads() const { return (photons + rows * row - 1) / (rows * row) * row; }

  AKTIS_FUNCTION void operator()(std::uint32_t thread) const {
    const std::uint32_t first = thread / row * rows * row, end = min(first + rows * row, photons);
    const VoxelEmission& head = sampler.emissions.of(first);
    if (head.location.kind != VoxelLocation::Kind::mixed &&
        head.end >= sampler.emissions.first + end)
      return;
    const warp::Reconvergence reconvergence;
    AKTIS_NO_UNROLL
    for (std::uint32_t start = first; start < end; start += row) {
      if (start + thread % row < end) place(start + thread % row);
      reconvergence.reconverge();
    }
  }

  AKTIS_FUNCTION void place(std::uint32_t i) const {
    const VoxelEmission& emission = load(sampler.emissions.of(i));
    if (emission.location.kind != VoxelLocation::Kind::mixed || is_thin(emission.location)) return;
    if (!sampler.place<false>(i, emission)) queue.add(i);
  }
};

struct PlaceByNavigation {
  StartSampler sampler;
  NavigationQueue queue;
  std::uint32_t longest;  ///< the length of the longest list

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t photon = queue.at(i / longest, i % longest);
    if (photon != none) sampler.place<true>(photon, load(sampler.emissions.of(photon)));
  }
};

struct PlaceInThinVoxels {
  GeometryView geometry;
  std::uint32_t medium;
  const ThinVoxel* voxels;
  const RegionBox* boxes;
  std::uint64_t seed;
  VoxelEmissions emissions;
  std::uint32_t first;  ///< the index in the launch of thread 0's photon
  StartPoint* start_points;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const VoxelLocation location = emissions.of(first + i).location;
    if (!is_thin(location)) return;
    const PhotonId id = emissions.id(first + i);
    const ThinVoxel& voxel = voxels[location.slot];
    Location at = voxel.region(geometry, boxes, medium).sample([&](std::uint32_t draw) {
      return draw_uniforms(seed, id, 0, 1 + draw);
    });
    if (at.volume == none) at = voxel.fallback;
    start_points[first + i] = {at.position, at.volume, at.medium};
  }
};

template <class Space>
class KokkosVoxelSource final : public VoxelSource {
 public:
  KokkosVoxelSource(const DeviceScene& device, const MapSettings& map,
                    const Subdivision& subdivision)
      : scene_(&device.scene->data()),
        where_(map.where),
        start_(*scene_, map.grid, map.medium),
        classifier_{device.geometry, map.grid, start_.view(tables_), subdivision.per_edge,
                    subdivision.has_octants},
        seed_(device.seed) {
    const PointLocation middle =
        locate(*scene_, 0.5 * (map.grid.lower + map.grid.upper), std::nullopt);
    anchor_ = {middle.position, middle.volume, middle.medium};
    OpticsTables tables;
    SourceRecord source;
    source.spectrum = tables.add_spectrum(map.wavelength);
    primaries_.sources = {tables_("voxels' source", std::vector{source}), 1};
    primaries_.spectra = tables.view(tables_).pieces;
  }

  std::vector<VoxelLocation> classify(std::uint32_t first, std::uint32_t count) override {
    Kokkos::parallel_for("aktis::classify voxels", range_policy(space_, count),
                         ClassifyVoxels{classifier_, anchor_, first, voxels_.reserve(count)});
    std::vector<VoxelLocation> locations;
    std::vector<std::uint32_t> mixed;
    const Column<ClassifiedBox> voxels = voxels_.download(space_, count);
    for (const ClassifiedBox& voxel : voxels) {
      VoxelLocation location{voxel.kind, voxel.anchor.volume, voxel.anchor.medium};
      if (location.kind == VoxelLocation::Kind::mixed) {
        location.slot = static_cast<std::uint32_t>(mixed.size());
        mixed.push_back(static_cast<std::uint32_t>(locations.size()));
      }
      locations.push_back(location);
    }
    const Column<ProbeCounts> counts = classify_subvoxels(first, mixed);
    std::vector<ThinSearch::Candidate> candidates;
    std::vector<VoxelLocation*> thin;
    for (std::size_t slot = 0; slot < mixed.size(); ++slot) {
      if (counts[slot].finds >= classifier_.enough_finds()) continue;
      locations[mixed[slot]] = {};
      if (counts[slot].finds == 0 && counts[slot].has_face == 0) continue;
      const VoxelBox box = box_of(classifier_.grid, first + mixed[slot]);
      candidates.push_back({{box.corner, box.corner + box.size}, voxels[mixed[slot]].anchor});
      thin.push_back(&locations[mixed[slot]]);
    }
    if (!thin.empty()) search_thin(candidates, thin);
    return locations;
  }

  StartView start() const override { return start_.view(InPlace{}); }

  PrimaryBatch emit(Column<VoxelEmission> emissions, std::uint64_t first,
                    std::uint32_t count) override {
    primaries_.voxels = upload(emissions, first, count);
    const auto is_mixed = [](const VoxelEmission& emission) {
      return emission.location.kind == VoxelLocation::Kind::mixed;
    };
    if (std::any_of(emissions.begin(), emissions.end(), is_mixed)) {
      primaries_.voxels.start_points = place(count);
      place_in_thin(emissions, first, count);
    }
    return primaries_;
  }

 private:
  Column<ProbeCounts> classify_subvoxels(std::uint32_t first,
                                         const std::vector<std::uint32_t>& mixed) {
    if (mixed.empty()) return {};
    const std::size_t count = mixed.size() * classifier_.subvoxels();
    counts_.reserve(mixed.size());
    counts_.zero(space_, mixed.size());
    const std::uint32_t zero = 0;
    const ClassifySubVoxels pass{classifier_,
                                 first,
                                 voxels_.data(),
                                 mixed_.upload(space_, mixed.data(), mixed.size()),
                                 subvoxels_.reserve(count),
                                 counts_.data(),
                                 divided_.reserve(classifier_.has_octants ? count : 0),
                                 divided_count_.upload(space_, &zero, 1)};
    Kokkos::parallel_for("aktis::classify sub-voxels",
                         range_policy<Space, NavigationBounds>(space_, count), pass);
    const std::size_t octants = std::size_t{8} * divided_count_.download(space_, 1)[0];
    Kokkos::parallel_for("aktis::classify octants",
                         range_policy<Space, NavigationBounds>(space_, octants),
                         ClassifyOctants{pass, octants_.reserve(octants)});
    return counts_.download(space_, mixed.size());
  }

  /// Marks the candidates that hold some of the medium as thin voxels.
  void search_thin(const std::vector<ThinSearch::Candidate>& candidates,
                   const std::vector<VoxelLocation*>& locations) {
    if (!thin_search_) thin_search_.emplace(*scene_, start(), where_);
    const ThinVoxels found = (*thin_search_)(candidates);
    if (found.boxes.empty()) return;
    for (std::uint32_t i = 0; i < locations.size(); ++i) {
      if (found.voxels[i].boxes > 0) *locations[i] = {VoxelLocation::Kind::mixed, 0, none, i};
    }
    thin_voxels_.upload(space_, found.voxels.data(), found.voxels.size());
    thin_boxes_.upload(space_, found.boxes.data(), found.boxes.size());
  }

  /// Places the photons of thin voxels, with one kernel from the launch's first such voxel to its
  /// last.
  void place_in_thin(Column<VoxelEmission> emissions, std::uint64_t first, std::uint32_t count) {
    std::uint64_t from = first + count, to = first, start = first;
    for (const VoxelEmission& emission : emissions) {
      const std::uint64_t end = std::min(emission.end, first + count);
      if (is_thin(emission.location)) {
        from = std::min(from, start);
        to = end;
      }
      start = end;
    }
    if (from >= to) return;
    Kokkos::parallel_for(
        "aktis::place in thin voxels", range_policy<Space, NavigationBounds>(space_, to - from),
        PlaceInThinVoxels{classifier_.geometry, classifier_.start.medium, thin_voxels_.data(),
                          thin_boxes_.data(), seed_, primaries_.voxels,
                          static_cast<std::uint32_t>(from - first), start_points_.data()});
  }

  /// Uploads the emissions with their guide table, which has two to four entries for each.
  VoxelEmissions upload(Column<VoxelEmission> emissions, std::uint64_t first, std::uint32_t count) {
    std::uint32_t shift = 0;
    while (count >> shift > 4 * emissions.size) ++shift;
    std::vector<std::uint32_t> guide(((count - 1) >> shift) + 2);
    std::uint32_t emission = 0;
    for (std::uint64_t k = 0; k < guide.size(); ++k) {
      while (emission + 1 < emissions.size && emissions[emission].end <= first + (k << shift))
        ++emission;
      guide[k] = emission;
    }
    return {emissions_.upload(space_, emissions.data, emissions.size),
            guide_.upload(space_, guide.data(), guide.size()), nullptr, first, shift};
  }

  const StartPoint* place(std::uint32_t count) {
    const StartSampler sampler{classifier_, subvoxels_.data(), octants_.data(),
                               seed_,       primaries_.voxels, start_points_.reserve(count)};
    constexpr std::size_t counters = std::size_t{NavigationQueue::lists} * NavigationQueue::stride;
    const std::uint32_t capacity = NavigationQueue::capacity_for(count);
    const NavigationQueue queue{queued_.reserve(std::size_t{capacity} * NavigationQueue::lists),
                                queue_lengths_.reserve(counters), capacity};
    queue_lengths_.zero(space_, counters);
    const PlaceWithoutNavigation quick{sampler, queue, count};
    Kokkos::parallel_for("aktis::place without navigation", range_policy(space_, quick.threads()),
                         quick);
    const Column<std::uint32_t> lengths = queue_lengths_.download(space_, counters);
    const std::uint32_t longest = *std::max_element(lengths.begin(), lengths.end());
    Kokkos::parallel_for("aktis::place by navigation",
                         range_policy<Space, NavigationBounds>(
                             space_, std::size_t{longest} * NavigationQueue::lists),
                         PlaceByNavigation{sampler, queue, longest});
    return sampler.start_points;
  }

  Space space_;
  DeviceTables tables_{backend_name<Space>()};
  const SceneData* scene_;
  std::string where_;
  StartRegion start_;
  VoxelClassifier classifier_;
  std::optional<ThinSearch> thin_search_;  ///< made when it is first needed
  std::uint64_t seed_;
  Location anchor_;
  PrimaryBatch primaries_;
  Buffer<ClassifiedBox, Space> voxels_{"classified voxels"}, subvoxels_{"classified sub-voxels"};
  Buffer<std::uint32_t, Space> mixed_{"mixed voxels"};
  Buffer<ProbeCounts, Space> counts_{"probe counts"};
  Buffer<ThinVoxel, Space> thin_voxels_{"thin voxels"};
  Buffer<RegionBox, Space> thin_boxes_{"boxes of thin voxels"};
  Buffer<std::uint32_t, Space> divided_{"divided sub-voxels"},
      divided_count_{"count of divided sub-voxels"};
  Buffer<VoxelLocation, Space> octants_{"classified octants"};
  Buffer<VoxelEmission, Space> emissions_{"voxel emissions"};
  Buffer<std::uint32_t, Space> guide_{"emission guide"};
  Buffer<std::uint32_t, Space> queued_{"photons to locate"}, queue_lengths_{"queue lengths"};
  Buffer<StartPoint, Space> start_points_{"start points"};
};

}  // namespace aktis

// The VoxelLight, for any Kokkos execution space.
#pragma once

#include <algorithm>
#include <optional>

#include "backends/device/buffers.hpp"
#include "backends/device/device_scene.hpp"
#include "backends/device/kokkos_ext.hpp"
#include "backends/maps/make/classify_kernels.hpp"
#include "backends/maps/make/thin_voxels.hpp"
#include "geometry/scene/locate.hpp"

namespace aktis {

/// A thin voxel is a mixed one whose `medium` is none, and whose `slot` counts the ThinVoxels.
AKTIS_FUNCTION bool is_thin(const VoxelLocation& site) { return site.medium == none; }

/// Finds where the photons of mixed voxels start, by rejection. Transport places all others itself.
struct Placing {
  static constexpr std::uint32_t tries = 8192;

  Survey survey;
  const SurveyedBox* parts;
  const VoxelLocation* eighths;
  std::uint64_t seed;
  VoxelEmissions bursts;
  StartPoint* places;

  /// Without `Walks`, it gives up and returns false once a photon needs the navigator.
  template <bool Walks>
  AKTIS_FUNCTION bool place(std::uint32_t index, const VoxelEmission& burst) const {
    const PhotonId id = bursts.id(index);
    const SurveyedBox* own = parts + std::size_t{burst.site.slot} * survey.parts();
    const auto in_halves = [&](float u) {
      return static_cast<std::uint32_t>(u * static_cast<float>(2 * survey.cuts));
    };
    const auto settle = [&](const Location& at) {
      places[index] = {at.position, at.volume, at.medium};
      return true;
    };
    AKTIS_NO_UNROLL
    for (std::uint32_t draw = 1; draw <= tries; ++draw) {
      const Uniforms u = draw_uniforms(seed, id, 0, draw);
      const std::uint32_t x = in_halves(u.a), y = in_halves(u.b), z = in_halves(u.c);
      const SurveyedBox& part = own[(x / 2 * survey.cuts + y / 2) * survey.cuts + z / 2];
      VoxelLocation site{part.kind, part.anchor.volume, part.anchor.medium};
      if (part.halved != none) site = eighths[8 * part.halved + x % 2 * 4 + y % 2 * 2 + z % 2];
      if (site.kind == VoxelLocation::Kind::dark) continue;
      const Vec3d target = burst.box.point(u);
      if (site.kind == VoxelLocation::Kind::clear)
        return settle({target, site.volume, site.medium});
      if (!Walks) return false;
      const Location at = move_towards(survey.geometry, part.anchor, target);
      if (survey.start.holds(at)) return settle(at);
    }
    // Only if the survey much overrated the medium's share of the voxel.
    while (!own->lit) ++own;
    return settle(own->anchor);
  }
};

/// The photons that need a walk, in any order, so that all threads of a GPU's group have one. Runs
/// of photons take turns among several lists, as threads would queue at the counter of a single
/// one.
struct Walkers {
  static constexpr std::uint32_t lists = 64, run = 64;
  static constexpr std::uint32_t stride = 32;  ///< between two counters

  std::uint32_t *photons, *counters;
  std::uint32_t room;  ///< in each list

  static std::uint32_t room_for(std::uint32_t count) { return (count / (lists * run) + 1) * run; }

  AKTIS_FUNCTION void add(std::uint32_t photon) const {
    const std::size_t list = photon / run % lists;
    photons[list * room + Kokkos::atomic_fetch_add(&counters[list * stride], 1U)] = photon;
  }

  /// None beyond the list's end.
  AKTIS_FUNCTION std::uint32_t at(std::size_t list, std::uint32_t place) const {
    return place < counters[list * stride] ? photons[list * room + place] : none;
  }
};

/// A row of threads takes several rows of photons, so that it passes quickly over those of voxels
/// without a face.
struct PlaceWithoutWalks {
  static constexpr std::uint32_t row = 32, rows = 8;

  Placing placing;
  Walkers walkers;
  std::uint32_t photons;

  std::uint32_t threads() const { return (photons + rows * row - 1) / (rows * row) * row; }

  AKTIS_FUNCTION void operator()(std::uint32_t thread) const {
    const std::uint32_t first = thread / row * rows * row, end = min(first + rows * row, photons);
    const VoxelEmission& only = placing.bursts.of(first);
    if (only.site.kind != VoxelLocation::Kind::mixed && only.end >= placing.bursts.first + end)
      return;
    const warp::Reconvergence company;
    AKTIS_NO_UNROLL
    for (std::uint32_t start = first; start < end; start += row) {
      if (start + thread % row < end) place(start + thread % row);
      company.reconverge();
    }
  }

  AKTIS_FUNCTION void place(std::uint32_t i) const {
    const VoxelEmission burst = load(placing.bursts.of(i));
    if (burst.site.kind != VoxelLocation::Kind::mixed || is_thin(burst.site)) return;
    if (!placing.place<false>(i, burst)) walkers.add(i);
  }
};

struct PlaceByWalks {
  Placing placing;
  Walkers walkers;
  std::uint32_t longest;  ///< of the lists

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t photon = walkers.at(i / longest, i % longest);
    if (photon != none) placing.place<true>(photon, load(placing.bursts.of(photon)));
  }
};

struct PlaceInThinVoxels {
  GeometryView geometry;
  std::uint32_t medium;
  const ThinVoxel* voxels;
  const RegionBox* boxes;
  std::uint64_t seed;
  VoxelEmissions bursts;
  std::uint32_t first;  ///< of the launch's photons
  StartPoint* places;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const VoxelLocation site = bursts.of(first + i).site;
    if (!is_thin(site)) return;
    const PhotonId id = bursts.id(first + i);
    const ThinVoxel& voxel = voxels[site.slot];
    Location at = voxel.region(geometry, boxes, medium).sample([&](std::uint32_t draw) {
      return draw_uniforms(seed, id, 0, 1 + draw);
    });
    if (at.volume == none) at = voxel.fallback;
    places[first + i] = {at.position, at.volume, at.medium};
  }
};

template <class Space>
class KokkosVoxelLight final : public VoxelLight {
 public:
  KokkosVoxelLight(const DeviceScene& stage, const MapSettings& map, const Cuts& cuts)
      : scene_(&stage.scene->data()),
        where_(map.where),
        start_(*scene_, map.grid, map.medium),
        survey_{stage.geometry, map.grid, start_.view(uploads_), cuts.parts, cuts.halves},
        seed_(stage.seed) {
    const PointLocation middle =
        locate(*scene_, 0.5 * (map.grid.lower + map.grid.upper), std::nullopt);
    anchor_ = {middle.position, middle.volume, middle.medium};
    OpticsTables tables({}, {}, Velocity::phase);
    SourceRecord source;
    source.spectrum =
        std::visit([&](const auto& given) { return tables.add_spectrum(given); }, map.wavelength);
    births_.sources = {uploads_("voxels' source", std::vector{source}), 1};
    births_.spectra = tables.view(uploads_).pieces;
  }

  std::vector<VoxelLocation> survey(std::uint32_t first, std::uint32_t count) override {
    Kokkos::parallel_for("aktis::survey voxels", range_policy(space_, count),
                         SurveyVoxels{survey_, anchor_, first, voxels_.reserve(count)});
    std::vector<VoxelLocation> sites;
    std::vector<std::uint32_t> mixed;
    const Column<SurveyedBox> voxels = voxels_.download(space_, count);
    for (const SurveyedBox& voxel : voxels) {
      VoxelLocation site{voxel.kind, voxel.anchor.volume, voxel.anchor.medium};
      if (site.kind == VoxelLocation::Kind::mixed) {
        site.slot = static_cast<std::uint32_t>(mixed.size());
        mixed.push_back(static_cast<std::uint32_t>(sites.size()));
      }
      sites.push_back(site);
    }
    const Column<PartCounts> counts = survey_parts(first, mixed);
    std::vector<ThinSearch::Candidate> candidates;
    std::vector<VoxelLocation*> thin;
    for (std::size_t slot = 0; slot < mixed.size(); ++slot) {
      if (counts[slot].finds >= survey_.enough_finds()) continue;
      sites[mixed[slot]] = {};
      if (counts[slot].finds == 0 && counts[slot].has_face == 0) continue;
      const VoxelBox box = box_of(survey_.grid, first + mixed[slot]);
      candidates.push_back({{box.corner, box.corner + box.size}, voxels[mixed[slot]].anchor});
      thin.push_back(&sites[mixed[slot]]);
    }
    if (!thin.empty()) search_thin(candidates, thin);
    return sites;
  }

  StartView start() const override { return start_.view(InPlace{}); }

  PrimaryBatch emit(Column<VoxelEmission> bursts, std::uint64_t first,
                    std::uint32_t count) override {
    births_.bursts = upload(bursts, first, count);
    const auto is_mixed = [](const VoxelEmission& burst) {
      return burst.site.kind == VoxelLocation::Kind::mixed;
    };
    if (std::any_of(bursts.begin(), bursts.end(), is_mixed)) {
      births_.bursts.places = place(count);
      place_in_thin(bursts, first, count);
    }
    return births_;
  }

 private:
  Column<PartCounts> survey_parts(std::uint32_t first, const std::vector<std::uint32_t>& mixed) {
    if (mixed.empty()) return {};
    const std::size_t count = mixed.size() * survey_.parts();
    counts_.reserve(mixed.size());
    counts_.zero(space_, mixed.size());
    const std::uint32_t zero = 0;
    const SurveyParts pass{survey_,
                           first,
                           voxels_.data(),
                           mixed_.upload(space_, mixed.data(), mixed.size()),
                           parts_.reserve(count),
                           counts_.data(),
                           halved_.reserve(survey_.halves ? count : 0),
                           count_halved_.upload(space_, &zero, 1)};
    Kokkos::parallel_for("aktis::survey parts",
                         range_policy<Space, NavigationBounds>(space_, count), pass);
    const std::size_t eighths = std::size_t{8} * count_halved_.download(space_, 1)[0];
    Kokkos::parallel_for("aktis::survey eighths",
                         range_policy<Space, NavigationBounds>(space_, eighths),
                         SurveyEighths{pass, eighths_.reserve(eighths)});
    return counts_.download(space_, mixed.size());
  }

  /// Sets the sites of those candidates that hold some of the medium.
  void search_thin(const std::vector<ThinSearch::Candidate>& candidates,
                   const std::vector<VoxelLocation*>& sites) {
    if (!thin_search_) thin_search_.emplace(*scene_, start_.view(InPlace{}), where_);
    const ThinVoxels found = (*thin_search_)(candidates);
    if (found.boxes.empty()) return;
    for (std::uint32_t i = 0; i < sites.size(); ++i) {
      if (found.voxels[i].boxes > 0) *sites[i] = {VoxelLocation::Kind::mixed, 0, none, i};
    }
    thin_voxels_.upload(space_, found.voxels.data(), found.voxels.size());
    thin_boxes_.upload(space_, found.boxes.data(), found.boxes.size());
  }

  /// One kernel reaches from the launch's first thin voxel to its last.
  void place_in_thin(Column<VoxelEmission> bursts, std::uint64_t first, std::uint32_t count) {
    std::uint64_t from = first + count, to = first, start = first;
    for (const VoxelEmission& burst : bursts) {
      const std::uint64_t end = std::min(burst.end, first + count);
      if (is_thin(burst.site)) {
        from = std::min(from, start);
        to = end;
      }
      start = end;
    }
    if (from >= to) return;
    Kokkos::parallel_for(
        "aktis::place in thin voxels", range_policy<Space, NavigationBounds>(space_, to - from),
        PlaceInThinVoxels{survey_.geometry, survey_.start.medium, thin_voxels_.data(),
                          thin_boxes_.data(), seed_, births_.bursts,
                          static_cast<std::uint32_t>(from - first), places_.data()});
  }

  /// The guide has two to four entries for each burst.
  VoxelEmissions upload(Column<VoxelEmission> bursts, std::uint64_t first, std::uint32_t count) {
    std::uint32_t shift = 0;
    while (count >> shift > 4 * bursts.size) ++shift;
    std::vector<std::uint32_t> guide(((count - 1) >> shift) + 2);
    std::uint32_t burst = 0;
    for (std::uint64_t k = 0; k < guide.size(); ++k) {
      while (burst + 1 < bursts.size && bursts[burst].end <= first + (k << shift)) ++burst;
      guide[k] = burst;
    }
    return {bursts_.upload(space_, bursts.data, bursts.size),
            guide_.upload(space_, guide.data(), guide.size()), nullptr, first, shift};
  }

  const StartPoint* place(std::uint32_t count) {
    const Placing placing{survey_, parts_.data(),  eighths_.data(),
                          seed_,   births_.bursts, places_.reserve(count)};
    constexpr std::size_t counters = std::size_t{Walkers::lists} * Walkers::stride;
    const std::uint32_t room = Walkers::room_for(count);
    const Walkers walkers{walkers_.reserve(std::size_t{room} * Walkers::lists),
                          walks_.reserve(counters), room};
    walks_.zero(space_, counters);
    const PlaceWithoutWalks quick{placing, walkers, count};
    Kokkos::parallel_for("aktis::place without walks", range_policy(space_, quick.threads()),
                         quick);
    const Column<std::uint32_t> lengths = walks_.download(space_, counters);
    const std::uint32_t longest = *std::max_element(lengths.begin(), lengths.end());
    Kokkos::parallel_for(
        "aktis::place by walks",
        range_policy<Space, NavigationBounds>(space_, std::size_t{longest} * Walkers::lists),
        PlaceByWalks{placing, walkers, longest});
    return placing.places;
  }

  Space space_;
  DeviceTables uploads_{backend_name<Space>()};
  const SceneData* scene_;
  std::string where_;
  StartRegion start_;
  Survey survey_;
  std::optional<ThinSearch> thin_search_;  ///< made when it is first needed
  std::uint64_t seed_;
  Location anchor_;
  PrimaryBatch births_;
  Buffer<SurveyedBox, Space> voxels_{"surveyed voxels"}, parts_{"surveyed parts"};
  Buffer<std::uint32_t, Space> mixed_{"mixed voxels"};
  Buffer<PartCounts, Space> counts_{"counts of parts"};
  Buffer<ThinVoxel, Space> thin_voxels_{"thin voxels"};
  Buffer<RegionBox, Space> thin_boxes_{"boxes of thin voxels"};
  Buffer<std::uint32_t, Space> halved_{"halved parts"}, count_halved_{"count of halved parts"};
  Buffer<VoxelLocation, Space> eighths_{"surveyed eighths"};
  Buffer<VoxelEmission, Space> bursts_{"bursts"};
  Buffer<std::uint32_t, Space> guide_{"guide to bursts"};
  Buffer<std::uint32_t, Space> walkers_{"photons to walk"}, walks_{"walks"};
  Buffer<StartPoint, Space> places_{"birthplaces"};
};

}  // namespace aktis

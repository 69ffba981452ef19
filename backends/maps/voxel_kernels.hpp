// The VoxelLight, for any Kokkos execution space.
#pragma once

#include "backends/buffers.hpp"
#include "backends/kokkos_ext.hpp"
#include "backends/maps/voxel_survey.hpp"
#include "geometry/scene/locate.hpp"

namespace aktis {

/// Finds where the photons of mixed voxels start, by rejection. Transport places all others itself.
struct Placing {
  static constexpr std::uint32_t tries = 8192;

  Survey survey;
  const SurveyedBox* parts;
  const Site* eighths;
  std::uint64_t seed;
  Bursts bursts;
  Birthplace* places;

  /// Without `Walks`, it gives up and returns false once a photon needs the navigator.
  template <bool Walks>
  AKTIS_FUNCTION bool place(std::uint32_t index, const Burst& burst) const {
    const PhotonId id = bursts.id(index);
    const SurveyedBox* own = parts + std::size_t{burst.site.slot} * survey.parts();
    const auto in_halves = [&](float u) {
      return static_cast<std::uint32_t>(u * static_cast<float>(2 * survey.cuts));
    };
    const auto settle = [&](const Whereabouts& at) {
      places[index] = {at.position, at.volume, at.medium};
      return true;
    };
    AKTIS_NO_UNROLL
    for (std::uint32_t draw = 1; draw <= tries; ++draw) {
      const Uniforms u = draw_uniforms(seed, id, 0, draw);
      const std::uint32_t x = in_halves(u.a), y = in_halves(u.b), z = in_halves(u.c);
      const SurveyedBox& part = own[(x / 2 * survey.cuts + y / 2) * survey.cuts + z / 2];
      Site site{part.kind, part.anchor.volume, part.anchor.medium};
      if (part.halved != none) site = eighths[8 * part.halved + x % 2 * 4 + y % 2 * 2 + z % 2];
      if (site.kind == Site::Kind::dark) continue;
      const Vec3d target = burst.box.point(u);
      if (site.kind == Site::Kind::clear) return settle({target, site.volume, site.medium});
      if (!Walks) return false;
      const Whereabouts at = go_towards(survey.geometry, part.anchor, target);
      if (survey.accepts(at)) return settle(at);
    }
    // The medium is a mere speck of this voxel, for which the point that the survey found stands.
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
    const Burst& only = placing.bursts.of(first);
    if (only.site.kind != Site::Kind::mixed && only.end >= placing.bursts.first + end) return;
    const lanes::Company company;
    AKTIS_NO_UNROLL
    for (std::uint32_t start = first; start < end; start += row) {
      if (start + thread % row < end) place(start + thread % row);
      company.reunite();
    }
  }

  AKTIS_FUNCTION void place(std::uint32_t i) const {
    const Burst burst = load(placing.bursts.of(i));
    if (burst.site.kind == Site::Kind::mixed && !placing.place<false>(i, burst)) walkers.add(i);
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

template <class Space>
class KokkosVoxelLight final : public VoxelLight {
 public:
  KokkosVoxelLight(const Stage& stage, const MapSettings& map, const Cuts& cuts)
      : survey_{stage.geometry,
                map.grid,
                map.medium.value_or(none),
                stage.scene->detector().tree ? world_volume : none,
                cuts.parts,
                cuts.halves},
        seed_(stage.seed) {
    const SceneData& scene = stage.scene->data();
    const Location middle = locate(scene, 0.5 * (map.grid.lower + map.grid.upper), std::nullopt);
    anchor_ = {middle.position, middle.volume, middle.medium};
    OpticsTables tables({}, {}, Velocity::phase);
    SourceRecord source;
    source.spectrum =
        std::visit([&](const auto& given) { return tables.add_spectrum(given); }, map.wavelength);
    births_.sources = {uploads_("voxels' source", std::vector{source}), 1};
    births_.spectra = tables.view(uploads_).pieces;
  }

  std::vector<Site> survey(std::uint32_t first, std::uint32_t count) override {
    Kokkos::parallel_for("aktis::survey voxels", over(space_, count),
                         SurveyVoxels{survey_, anchor_, first, voxels_.reserve(count)});
    std::vector<Site> sites;
    std::vector<std::uint32_t> mixed;
    for (const SurveyedBox& voxel : voxels_.download(space_, count)) {
      Site site{voxel.kind, voxel.anchor.volume, voxel.anchor.medium};
      if (site.kind == Site::Kind::mixed) {
        site.slot = static_cast<std::uint32_t>(mixed.size());
        mixed.push_back(static_cast<std::uint32_t>(sites.size()));
      }
      sites.push_back(site);
    }
    const Column<std::uint32_t> lit = survey_parts(first, mixed);
    for (std::size_t slot = 0; slot < mixed.size(); ++slot) {
      if (lit[slot] == 0) sites[mixed[slot]].kind = Site::Kind::dark;
    }
    return sites;
  }

  Births emit(Column<Burst> bursts, std::uint64_t first, std::uint32_t count) override {
    births_.bursts = upload(bursts, first, count);
    const auto is_mixed = [](const Burst& burst) { return burst.site.kind == Site::Kind::mixed; };
    if (std::any_of(bursts.begin(), bursts.end(), is_mixed)) births_.bursts.places = place(count);
    return births_;
  }

 private:
  Column<std::uint32_t> survey_parts(std::uint32_t first, const std::vector<std::uint32_t>& mixed) {
    if (mixed.empty()) return {};
    const std::size_t count = mixed.size() * survey_.parts();
    lit_.reserve(mixed.size());
    lit_.zero(space_, mixed.size());
    const std::uint32_t zero = 0;
    const SurveyParts pass{survey_,
                           first,
                           voxels_.data(),
                           mixed_.upload(space_, mixed.data(), mixed.size()),
                           parts_.reserve(count),
                           lit_.data(),
                           halved_.reserve(survey_.halves ? count : 0),
                           count_halved_.upload(space_, &zero, 1)};
    Kokkos::parallel_for("aktis::survey parts", over<Space, Navigating>(space_, count), pass);
    const std::size_t eighths = std::size_t{8} * count_halved_.download(space_, 1)[0];
    Kokkos::parallel_for("aktis::survey eighths", over<Space, Navigating>(space_, eighths),
                         SurveyEighths{pass, eighths_.reserve(eighths)});
    return lit_.download(space_, mixed.size());
  }

  /// The guide has two to four entries for each burst.
  Bursts upload(Column<Burst> bursts, std::uint64_t first, std::uint32_t count) {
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

  const Birthplace* place(std::uint32_t count) {
    const Placing placing{survey_, parts_.data(),  eighths_.data(),
                          seed_,   births_.bursts, places_.reserve(count)};
    constexpr std::size_t counters = std::size_t{Walkers::lists} * Walkers::stride;
    const std::uint32_t room = Walkers::room_for(count);
    const Walkers walkers{walkers_.reserve(std::size_t{room} * Walkers::lists),
                          walks_.reserve(counters), room};
    walks_.zero(space_, counters);
    const PlaceWithoutWalks quick{placing, walkers, count};
    Kokkos::parallel_for("aktis::place without walks", over(space_, quick.threads()), quick);
    const Column<std::uint32_t> lengths = walks_.download(space_, counters);
    const std::uint32_t longest = *std::max_element(lengths.begin(), lengths.end());
    Kokkos::parallel_for("aktis::place by walks",
                         over<Space, Navigating>(space_, std::size_t{longest} * Walkers::lists),
                         PlaceByWalks{placing, walkers, longest});
    return placing.places;
  }

  Space space_;
  Uploads<Space> uploads_{space_};
  Survey survey_;
  std::uint64_t seed_;
  Whereabouts anchor_;
  Births births_;
  Buffer<SurveyedBox, Space> voxels_{"surveyed voxels"}, parts_{"surveyed parts"};
  Buffer<std::uint32_t, Space> mixed_{"mixed voxels"}, lit_{"lit voxels"};
  Buffer<std::uint32_t, Space> halved_{"halved parts"}, count_halved_{"count of halved parts"};
  Buffer<Site, Space> eighths_{"surveyed eighths"};
  Buffer<Burst, Space> bursts_{"bursts"};
  Buffer<std::uint32_t, Space> guide_{"guide to bursts"};
  Buffer<std::uint32_t, Space> walkers_{"photons to walk"}, walks_{"walks"};
  Buffer<Birthplace, Space> places_{"birthplaces"};
};

}  // namespace aktis

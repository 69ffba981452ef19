// The VoxelLight, for any Kokkos execution space.
//
// A voxel that holds no face is located once. Any other is cut into parts, each located once, so
// that only the photons in a part with a face need a walk, and a short one.
#pragma once

#include "backends/buffers.hpp"
#include "backends/kokkos_ext.hpp"
#include "backends/maps/voxel_light.hpp"
#include "geometry/navigation/whereabouts.hpp"
#include "geometry/scene/locate.hpp"

namespace aktis {

/// A voxel or a part of one. If light was found in it, that was at the anchor.
struct SurveyedBox {
  Whereabouts anchor;
  Site::Kind kind;
  bool lit;
};

/// What all these kernels know.
struct Survey {
  static constexpr std::uint32_t probes = 256;  ///< look for the medium in a voxel, at least

  GeometryView geometry;
  VoxelGrid grid;
  std::uint32_t medium;   ///< none for any
  std::uint32_t outside;  ///< the volume around a world that was given, or none
  std::uint32_t cuts;     ///< parts along each edge of a voxel; a power of 2

  AKTIS_FUNCTION std::uint32_t parts() const { return cuts * cuts * cuts; }

  AKTIS_FUNCTION bool accepts(const Whereabouts& at) const {
    return at.volume != outside && (medium == none || at.medium == medium);
  }

  AKTIS_FUNCTION SurveyedBox look(const Whereabouts& from, const VoxelBox& box) const {
    const Vec3d centre = fma(0.5, box.size, box.corner);
    const Whereabouts at = find_whereabouts(geometry, from, centre, any_heading());
    const bool lit = accepts(at);
    if (!holds_no_face(geometry, at.volume, centre, cast<float>(0.5 * box.size))) {
      return {at, Site::Kind::mixed, lit};
    }
    return {at, lit ? Site::Kind::clear : Site::Kind::dark, lit};
  }
};

struct SurveyVoxels {
  Survey survey;
  Whereabouts anchor;
  std::uint32_t first;
  SurveyedBox* voxels;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    voxels[i] = survey.look(anchor, box_of(survey.grid, first + i));
  }
};

struct SurveyParts {
  Survey survey;
  std::uint32_t first;
  const SurveyedBox* voxels;
  const std::uint32_t* mixed;  ///< counted from `first`
  SurveyedBox* parts;
  std::uint32_t* lit;  ///< for each mixed voxel, whether any part is

  AKTIS_FUNCTION void operator()(std::uint32_t i) const {
    const std::uint32_t slot = i / survey.parts(), number = i % survey.parts();
    const VoxelBox box = box_of(survey.grid, first + mixed[slot]);
    const VoxelGrid cut{box.corner, box.corner + box.size, {survey.cuts, survey.cuts, survey.cuts}};
    const VoxelBox own{cut.corner(number), cut.voxel_size()};
    SurveyedBox part = survey.look(voxels[mixed[slot]].anchor, own);
    const std::uint32_t probes =
        part.kind == Site::Kind::mixed ? max(Survey::probes / survey.parts(), 1U) : 0;
    AKTIS_NO_UNROLL
    for (std::uint32_t probe = 0; probe < probes && !part.lit; ++probe) {
      const Uniforms u = draw_uniforms(0, {number, 0}, 0, probe);
      const Whereabouts at = go_towards(survey.geometry, part.anchor, own.point(u));
      if (survey.accepts(at)) part = {at, Site::Kind::mixed, true};
    }
    parts[i] = part;
    if (part.lit) Kokkos::atomic_fetch_or(&lit[slot], 1U);
  }
};

/// Finds where the photons of mixed voxels start, by rejection. Transport places all others itself.
struct Placing {
  static constexpr std::uint32_t tries = 8192;

  Survey survey;
  const SurveyedBox* parts;
  std::uint64_t seed;
  Bursts bursts;
  Birthplace* places;

  /// Without `Walks`, it gives up and returns false once a photon needs the navigator.
  template <bool Walks>
  AKTIS_FUNCTION bool place(std::uint32_t index, const Burst& burst) const {
    const PhotonId id = bursts.id(index);
    const SurveyedBox* own = parts + std::size_t{burst.site.slot} * survey.parts();
    const auto along = [&](float u) {
      return static_cast<std::uint32_t>(u * static_cast<float>(survey.cuts));
    };
    const auto settle = [&](const Whereabouts& at) {
      places[index] = {at.position, at.volume, at.medium};
      return true;
    };
    AKTIS_NO_UNROLL
    for (std::uint32_t draw = 1; draw <= tries; ++draw) {
      const Uniforms u = draw_uniforms(seed, id, 0, draw);
      const SurveyedBox& part =
          own[(along(u.a) * survey.cuts + along(u.b)) * survey.cuts + along(u.c)];
      if (part.kind == Site::Kind::dark) continue;
      const Vec3d target = burst.box.point(u);
      if (part.kind == Site::Kind::clear) {
        return settle({target, part.anchor.volume, part.anchor.medium});
      }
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
  KokkosVoxelLight(const Stage& stage, const MapSettings& map, std::uint32_t cuts)
      : survey_{stage.geometry, map.grid, map.medium.value_or(none),
                stage.scene->detector().tree ? world_volume : none, cuts},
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
    Kokkos::parallel_for("aktis::survey parts", over<Space, Navigating>(space_, count),
                         SurveyParts{survey_, first, voxels_.data(),
                                     mixed_.upload(space_, mixed.data(), mixed.size()),
                                     parts_.reserve(count), lit_.data()});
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
    const Placing placing{survey_, parts_.data(), seed_, births_.bursts, places_.reserve(count)};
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
  Buffer<Burst, Space> bursts_{"bursts"};
  Buffer<std::uint32_t, Space> guide_{"guide to bursts"};
  Buffer<std::uint32_t, Space> walkers_{"photons to walk"}, walks_{"walks"};
  Buffer<Birthplace, Space> places_{"birthplaces"};
};

}  // namespace aktis

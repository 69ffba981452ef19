#include "backends/maps/make/mapper.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backends/transport/scoring/integer_sums.hpp"
#include "core/base/assert.hpp"
#include "core/physics/optics_tables.hpp"
#include "geometry/scene/locate.hpp"

namespace aktis {
namespace {

// Photons are numbered from here, so that they share no random numbers with a run's events.
constexpr std::uint64_t first_voxel_photon = std::uint64_t{2} << 46U;
constexpr std::uint64_t first_point_photon = std::uint64_t{3} << 46U;

constexpr std::uint64_t max_classified_voxels = 1 << 16, max_classified_subvoxels = 1 << 22;
constexpr std::uint64_t min_photons_to_subdivide = 1000, photons_per_subvoxel = 16;
constexpr double min_first_round = 1000;
constexpr double min_growth = 1.25, max_growth = 8;

/// The Emitter for one round of a block. Each VoxelEmission counts as an event.
class VoxelEmitter final : public Emitter {
 public:
  explicit VoxelEmitter(VoxelSource& source) : source_(&source) {}

  /// Adds the photons [first, end) of `emission`, whose offset is the id of its photon 0.
  void add(VoxelEmission emission, std::uint64_t first, std::uint64_t end) {
    emission.photon_offset += first - photons();
    emission.end = photons() + (end - first);
    emissions_.push_back(emission);
  }

  std::uint64_t events() const override { return emissions_.size(); }
  std::uint64_t first_of(std::uint64_t event) const override {
    return event == 0 ? 0 : emissions_[event - 1].end;
  }
  PhotonId id(std::uint64_t index) const override {
    const VoxelEmission& emission = *emission_of(index);
    return {index + emission.photon_offset, emission.event};
  }
  PrimaryBatch emit(std::uint64_t first, std::uint32_t count) override {
    const VoxelEmission* begin = emission_of(first);
    const auto size = static_cast<std::size_t>(emission_of(first + count - 1) - begin + 1);
    return source_->emit({begin, size}, first, count);
  }

 private:
  const VoxelEmission* emission_of(std::uint64_t index) const {
    return &*std::partition_point(
        emissions_.begin(), emissions_.end(),
        [&](const VoxelEmission& emission) { return emission.end <= index; });
  }

  VoxelSource* source_;
  std::vector<VoxelEmission> emissions_;
};

double mean_weight(std::uint64_t ticks, std::uint64_t photons) {
  return static_cast<double>(ticks) / IntegerSums::ticks_per_weight / static_cast<double>(photons);
}

/// The variance of the mean over `photons` trials, from their sum and the sum of their squares.
double variance_of_mean(std::uint64_t sum, std::uint64_t squares, std::uint64_t photons) {
  const double average = mean_weight(sum, photons);
  return std::max(mean_weight(squares, photons) - average * average, 0.0) /
         static_cast<double>(photons);
}

/// The ratio of a voxel's variance to the one that `precision` allows; infinite without any light.
double variance_ratio(const CellSums& sums, std::uint64_t photons, double precision) {
  if (sums.weight == 0) return HUGE_VAL;
  const double allowed = precision * mean_weight(sums.weight, photons);
  return variance_of_mean(sums.weight, sums.voxel_square, photons) / (allowed * allowed);
}

/// The photons of a voxel's first round, after which its precision is first tested.
std::uint64_t first_round(const MapSettings& map) {
  if (!map.precision) return map.photons;
  const double photons = std::max(1 / (*map.precision * *map.precision), min_first_round);
  return std::min(map.photons, static_cast<std::uint64_t>(photons));
}

/// Finer sub-voxels spare more photons the navigator, but classifying one costs about as much as
/// locating two photons.
Subdivision subdivision_of(const MapSettings& map) {
  if (map.photons < min_photons_to_subdivide) return {};
  const auto is_worth = [&](std::uint64_t edge) {
    return photons_per_subvoxel * edge * edge * edge <= first_round(map);
  };
  std::uint32_t edge = 16;
  while (edge > 4 && !is_worth(edge)) edge /= 2;
  return {edge, is_worth(2 * std::uint64_t{edge})};
}

std::uint64_t max_classified(const MapSettings& map) {
  const std::uint64_t edge = subdivision_of(map).per_edge;
  return std::min(max_classified_voxels, max_classified_subvoxels / (edge * edge * edge));
}

/// How many photons a voxel should have in all, after `photons` have given these sums.
std::uint64_t wanted_photons(const MapSettings& map, std::uint64_t photons, const CellSums& sums) {
  if (photons == 0 || !map.precision) return first_round(map);
  const double growth = variance_ratio(sums, photons, *map.precision);
  if (growth <= 1) return photons;
  const double total = static_cast<double>(photons) * std::clamp(growth, min_growth, max_growth);
  return std::min(map.photons, static_cast<std::uint64_t>(total));
}

/// Adds the entry of a voxel and a channel, which has the cells [first, end).
void add_entry(MapRows& rows, const TalliedVoxels& tallied, std::uint64_t photons,
               const TallyCell* first, const TallyCell* end) {
  CellSums sums;
  for (const TallyCell* cell = first; cell != end; ++cell) sums += cell->sums;
  if (sums.weight == 0) return;
  const CellKeys& keys = tallied.keys;
  rows.visibility.add(keys.channel(first->key),
                      static_cast<float>(mean_weight(sums.weight, photons)));
  rows.error.push_back(
      static_cast<float>(std::sqrt(variance_of_mean(sums.weight, sums.channel_square, photons))));
  if (tallied.bins == 0) return;
  for (const TallyCell* cell = first; cell != end && keys.bin(cell->key) < tallied.bins; ++cell) {
    rows.times.add(keys.bin(cell->key), static_cast<float>(static_cast<double>(cell->sums.weight) /
                                                           static_cast<double>(sums.weight)));
  }
  rows.times.end_row();
}

}  // namespace

MapRows TalliedVoxels::rows(std::size_t first_voxel, std::size_t end_voxel) const {
  MapRows rows;
  rows.photons.assign(photons.data() + first_voxel, photons.data() + end_voxel);
  if (bins == 0) {
    const std::size_t entries = cells.size(keys.key(first_voxel, 0, 0), keys.key(end_voxel, 0, 0));
    rows.visibility.indices.reserve(entries);
    rows.visibility.data.reserve(entries);
    rows.error.reserve(entries);
  }
  std::vector<TallyCell> storage;
  for (std::size_t voxel = first_voxel; voxel < end_voxel; ++voxel) {
    const Column<TallyCell> own =
        cells.between(keys.key(voxel, 0, 0), keys.key(voxel + 1, 0, 0), storage);
    for (const TallyCell* cell = own.begin(); cell != own.end();) {
      const TallyCell* const first = cell;
      while (cell != own.end() && keys.entry(cell->key) == keys.entry(first->key)) ++cell;
      add_entry(rows, *this, photons[voxel], first, cell);
    }
    rows.visibility.end_row();
  }
  return rows;
}

MapLayout layout_of(const Scene& scene, const MapSettings& map, Velocity velocity) {
  const SceneData& data = scene.data();
  const Vec3d centre = 0.5 * (map.grid.lower + map.grid.upper);
  const std::uint32_t medium = map.medium ? *map.medium : locate(data, centre, std::nullopt).medium;
  OpticsTables tables({scene.detector().materials[medium]}, {}, velocity);
  const SpectrumRef spectrum = tables.add_spectrum(map.wavelength);
  const OpticsView optics = tables.view(InPlace{});
  const float inverse_speed =
      optics.inverse_speed(optics.media[0], optics.find_bin(optics.sample(spectrum, 0.5F)));

  MapLayout layout{map.grid, map.time, 1.0 / inverse_speed, {}};
  for (const Channel& channel : scene.channels()) {
    layout.channel_positions.push_back(channel.placement.position);
  }
  return layout;
}

Source grid_bounding_source(const VoxelGrid& grid) {
  Source diagonal = make_source("", CherenkovTrack{grid.upper});
  diagonal.position = grid.lower;
  return diagonal;
}

Mapper::Mapper(Simulation& simulation, const MapSettings& map)
    : simulation_(&simulation),
      map_(&map),
      keys_(static_cast<std::uint32_t>(simulation.device_scene().scene->channels().size()),
            map.time),
      source_(make_voxel_source(simulation.device_scene(), map, subdivision_of(map))),
      tally_(make_cell_tally(simulation.device_scene().backend, keys_, map.time)) {}

std::uint32_t Mapper::block() const {
  return static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(simulation_->batch() / first_round(*map_), 1,
                                std::min(keys_.voxels(), max_classified(*map_))));
}

std::uint32_t Mapper::voxels_per_launch() const {
  return static_cast<std::uint32_t>(
      std::clamp<std::uint64_t>(simulation_->batch() / map_->photons, 1, block()));
}

TalliedVoxels Mapper::run(std::uint32_t first, std::uint32_t count) {
  AKTIS_EXPECT(count > 0 && count <= block());
  if (first < first_located_ || first + count > first_located_ + locations_.size()) {
    // One block is often too little to fill a GPU, so 16 are classified at once.
    const auto ahead = std::min<std::uint64_t>(
        {std::uint64_t{16} * count, max_classified(*map_), map_->grid.voxels() - first});
    locations_ = source_->classify(first, static_cast<std::uint32_t>(ahead));
    first_located_ = first;
  }
  std::vector<VoxelEmission> voxels;
  voxels.reserve(count);
  for (std::uint32_t voxel = first; voxel < first + count; ++voxel) {
    voxels.push_back({box_of(map_->grid, voxel), locations_[voxel - first_located_], 0,
                      first_voxel_photon, voxel});
  }
  return run_emissions(voxels);
}

TalliedVoxels Mapper::run_point(std::uint32_t voxel) {
  const SceneData& scene = simulation_->device_scene().scene->data();
  const PointLocation location = locate(scene, map_->grid.centre(voxel), std::nullopt);
  VoxelEmission point{{location.position, {}}, {}, 0, first_point_photon, 0};
  if (source_->start().holds(location.volume, location.medium)) {
    point.location = {VoxelLocation::Kind::clear, location.volume, location.medium};
  }
  return run_emissions({point});
}

TalliedVoxels Mapper::run_emissions(const std::vector<VoxelEmission>& voxels) {
  TalliedVoxels result{keys_, map_->time.bins, std::vector<std::uint64_t>(voxels.size()), {}, 0,
                       {}};
  std::vector<CellSums> sums(voxels.size());
  if (!spares_.empty()) {
    tally_->cells = std::move(spares_.back());
    spares_.pop_back();
  }
  tally_->begin(voxels.front().event, static_cast<std::uint32_t>(voxels.size()));
  for (;;) {
    VoxelEmitter emitter(*source_);
    for (std::size_t i = 0; i < voxels.size(); ++i) {
      if (voxels[i].location.kind == VoxelLocation::Kind::dark) continue;
      const std::uint64_t total = wanted_photons(*map_, result.photons[i], sums[i]);
      if (total > result.photons[i]) emitter.add(voxels[i], result.photons[i], total);
      result.photons[i] = total;
    }
    if (emitter.events() == 0) break;
    tally_->cells.begin_round();
    Totals totals = simulation_->run(emitter, 0, emitter.photons(), {}, {}, tally_.get());
    add_totals(totals, result.totals);
    result.totals = std::move(totals);
    if (map_->precision) std::copy_n(tally_->voxel_sums().data, sums.size(), sums.begin());
  }
  for (std::size_t i = 0; map_->precision && i < voxels.size(); ++i) {
    if (result.photons[i] > 0 && variance_ratio(sums[i], result.photons[i], *map_->precision) > 1) {
      ++result.imprecise;
    }
  }
  result.cells = std::exchange(tally_->cells, {});
  return result;
}

}  // namespace aktis

#include "drivers/app/maps/map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "backends/maps/make/row_pipeline.hpp"
#include "backends/transport/scoring/integer_sums.hpp"
#include "core/base/format.hpp"
#include "geometry/check/wavelength_coverage.hpp"
#include "io/hdf5/group.hpp"
#include "io/results/index_names.hpp"
#include "io/results/maps/provenance.hpp"
#include "io/results/run_record.hpp"

namespace aktis::app {
namespace {

constexpr const char* record_group = "portion/map";
constexpr std::array<std::pair<const char*, std::uint64_t MapRecord::*>, 4> record_counts{
    {{"voxels", &MapRecord::voxels},
     {"empty_voxels", &MapRecord::empty_voxels},
     {"imprecise_voxels", &MapRecord::imprecise_voxels},
     {"entries", &MapRecord::entries}}};

MapRecord read_map_record(const hdf5::Reader& file) {
  MapRecord record{read_summary(file), file.text("config"), read_provenance(file)};
  const GroupReader member(file, record_group);
  for (const auto& [key, count] : record_counts) member(key, record.*count);
  member("seconds", record.seconds);
  return record;
}

void write_map_record(hdf5::Writer& file, const MapRecord& record) {
  write_summary(file, record.summary);
  const GroupWriter member(file, record_group);
  for (const auto& [key, count] : record_counts) member(key, record.*count);
  member("seconds", record.seconds);
}

Warnings result_warnings(const MapRecord& record) {
  const Summary& summary = record.summary;
  Warnings warnings = lost_light_warnings(summary.totals, summary.settings.max_steps);
  if (record.imprecise_voxels > 0) {
    warnings.push_back({"imprecise-voxels", "",
                        counted(record.imprecise_voxels, "voxel") +
                            " used up /map/photons before reaching /map/precision."});
  }
  if (record.empty_voxels == summary.events) {
    warnings.push_back({"empty-map", "",
                        "no voxel holds any of /map/medium or, without that, lies in the world and "
                        "outside the sensors."});
  }
  return warnings;
}

Outcome map_outcome(const MapRecord& record, const IndexNames& index_names) {
  const Warnings late = result_warnings(record);
  Summary summary = record.summary;
  summary.warnings.insert(summary.warnings.end(), late.begin(), late.end());
  JsonOutput json = summary_object(summary, index_names), map = JsonOutput::object();
  for (const auto& [key, count] : record_counts) map.add(key, record.*count);
  json.add("map", map);
  json.add("map_seconds", record.seconds);
  return {json.text(),
          fmt::format("{}\nMapped {} in {:.3f} s: {} without photons, {} non-zero entries\n",
                      summary_text(summary, index_names), counted(record.voxels, "voxel"),
                      record.seconds, grouped(record.empty_voxels), grouped(record.entries)),
          late, summary.failure()};
}

}  // namespace

/// A map's file while it is being written.
class MapFile {
 public:
  MapFile(const PendingFile& target, const MapLayout& layout)
      : file_(target.temporary(), target.name()), rows_(file_, layout) {}

  void append(const MapRows& rows) { rows_.append(rows); }

  /// Without `index_names`, the file is fit only to be merged with one that has them.
  void finish(const MapRecord& record, const Outcome& outcome, const IndexNames* index_names,
              const ShardHeader& header) {
    rows_.close();
    if (index_names != nullptr) write_index_names(file_, *index_names, false);
    write_map_header(file_, {"map", record.summary.settings.seed, record.config, outcome.json,
                             record.provenance, outcome.failure});
    write_shard_header(file_, header);
    if (!header.is_whole()) write_map_record(file_, record);
    file_.close();
  }

 private:
  hdf5::Writer file_;
  MapWriter rows_;
};

class MapJob::MapChunk final : public Chunk {
 public:
  /// `memory`, if given, gets all rows too.
  MapChunk(MapJob& job, const PendingFile* file, bool self_contained, MapRows* memory = nullptr)
      : job_(job),
        record_(job.record_),
        self_contained_(self_contained),
        memory_(memory),
        pipeline_(job.mapper_, [this](const auto&... block) { store(block...); }) {
    if (file != nullptr) file_.emplace(*file, job.layout_);
  }

  void add(const UnitRange& range) override { pipeline_.add(range.first, range.end); }

  Outcome finish(const ShardHeader& header) override {
    pipeline_.finish();
    record_.seconds = age_.seconds();
    record_.summary.shard = header.shard;
    job_.timer_.charge_to(record_.summary);
    Outcome outcome = map_outcome(record_, job_.index_names_);
    if (file_)
      file_->finish(record_, outcome, self_contained_ ? &job_.index_names_ : nullptr, header);
    return outcome;
  }

 private:
  void store(const TalliedVoxels& tallied, const std::vector<MapRows>& parts) {
    add_totals(record_.summary.totals, tallied.totals);
    record_.imprecise_voxels += tallied.imprecise;
    for (const MapRows& rows : parts) append(rows);
  }

  void append(const MapRows& rows) {
    record_.voxels += rows.photons.size();
    record_.empty_voxels += std::count(rows.photons.begin(), rows.photons.end(), 0U);
    record_.entries += rows.visibility.data.size();
    if (file_) file_->append(rows);
    if (memory_ == nullptr) return;
    memory_->photons.insert(memory_->photons.end(), rows.photons.begin(), rows.photons.end());
    memory_->error.insert(memory_->error.end(), rows.error.begin(), rows.error.end());
    app::append(memory_->visibility, rows.visibility);
    app::append(memory_->times, rows.times);
  }

  MapJob& job_;
  MapRecord record_;
  bool self_contained_;
  MapRows* memory_;
  Stopwatch age_;
  std::optional<MapFile> file_;
  /// It calls `store` from another thread, so it is the first member to be destroyed.
  RowPipeline pipeline_;
};

const MapSettings& map_settings(const Config& config) {
  if (config.maps->map) return *config.maps->map;
  throw InputError(config_name(config),
                   R"(it needs a "map" such as {"lower": [0, 0, 0], "upper": [100, 100, 100], )"
                   R"("voxels": [10, 10, 10], "photons": 1e5, "wavelength": 400})");
}

Simulation& start_map(LoadedDetector& detector, const Config& config, Warnings& warnings) {
  const MapSettings& map = map_settings(config);
  const Scene& scene = detector.scene();
  Source light = make_source(map.where, PointOrBeam{});
  light.photons = map.photons;
  light.wavelength = map.wavelength;
  require_efficiencies(scene.detector(), std::vector{light});
  Warnings found;
  warn_of_light_outside_tables(config_name(config), scene.detector(), {light}, found);
  for (const Diagnostic& warning : found) add_once(warnings, warning);
  if (scene.channels().empty()) {
    throw InputError(config_name(config), "the detector has no channel, since no surface detects");
  }
  detector.enclose({grid_bounding_source(map.grid)});
  return detector.restart(config.run);
}

MapJob::MapJob(LoadedDetector& detector, const Config& config, Warnings& warnings,
               const JobTimer& timer)
    : timer_(timer),
      mapper_(start_map(detector, config, warnings), map_settings(config)),
      index_names_(detector.index_names()),
      layout_(layout_of(detector.scene(), map_settings(config), config.run.velocity)),
      record_{initial_summary(detector, config.run, warnings), detector.recorded_config(config),
              provenance_of(config, detector.scene().detector(), map_settings(config))} {
  record_.summary.events = units();
  timer_.end_setup();
}

std::unique_ptr<Chunk> MapJob::open(std::uint64_t /*first*/, const PendingFile* file,
                                    bool self_contained) {
  return std::make_unique<MapChunk>(*this, file, self_contained);
}

std::shared_ptr<MemoryMap> MapJob::run(Warnings& warnings) {
  LightMap map{layout_, {}};
  MapChunk chunk(*this, nullptr, true, &map.rows);
  chunk.add({0, units()});
  const Outcome outcome = chunk.finish({});
  warnings.insert(warnings.end(), outcome.warnings.begin(), outcome.warnings.end());
  return std::make_shared<MemoryMap>(
      "the map", std::move(map), index_names_,
      MapFileHeader{"map", record_.summary.settings.seed, record_.config, outcome.json,
                    record_.provenance, outcome.failure});
}

Outcome merge_maps(const std::vector<std::filesystem::path>& files, const ShardHeader& header,
                   const PendingFile& target) {
  const Stopwatch watch;
  const MapReader first(files.front());
  const StoredIndexNames stored(first.file());
  MapRecord whole = read_map_record(first.file());
  Summary& summary = whole.summary;
  MapFile file(target, first.layout());
  for (std::size_t i = 0; i < files.size(); ++i) {
    const MapReader chunk(files[i], first.layout());
    const MapRecord record = read_map_record(chunk.file());
    if (chunk.voxels() != record.voxels) chunk.file().fail("it is damaged: voxels are missing");
    chunk.for_each_block(MapReader::Times::read, [&](const MapRows& rows) { file.append(rows); });
    if (i == 0) continue;
    add_summary(summary, record.summary);
    for (const auto& entry : record_counts) whole.*entry.second += record.*entry.second;
    whole.seconds += record.seconds;
  }
  Summary merging;
  merging.merge_seconds = merging.total_seconds = watch.seconds();
  add_summary(summary, merging);
  summary.shard = header.shard;
  Outcome outcome = map_outcome(whole, stored.get());
  file.finish(whole, outcome, &stored.get(), header);
  return outcome;
}

}  // namespace aktis::app

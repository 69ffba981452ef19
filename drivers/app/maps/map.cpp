#include "drivers/app/maps/map.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include "backends/maps/make/row_pipeline.hpp"
#include "backends/transport/scoring/integer_sums.hpp"
#include "core/base/format.hpp"
#include "drivers/app/run/run.hpp"
#include "drivers/cli/map_common.hpp"
#include "io/results/index_names_file.hpp"
#include "io/results/maps/provenance.hpp"
#include "io/results/totals_file.hpp"

namespace aktis::cli {
namespace {

constexpr const char* record_group = "portion/map";
constexpr std::array<std::pair<const char*, std::uint64_t MapRecord::*>, 4> counts{
    {{"voxels", &MapRecord::voxels},
     {"empty_voxels", &MapRecord::empty_voxels},
     {"imprecise_voxels", &MapRecord::imprecise_voxels},
     {"entries", &MapRecord::entries}}};

MapRecord read_map_record(const hdf5::Reader& file) {
  MapRecord record{read_summary(file), file.text("config"), read_provenance(file)};
  const GroupReader member(file, record_group);
  for (const auto& [key, count] : counts) member(key, record.*count);
  member("seconds", record.seconds);
  return record;
}

void write_map_record(hdf5::Writer& file, const MapRecord& record) {
  write_summary(file, record.summary);
  const GroupWriter member(file, record_group);
  for (const auto& [key, count] : counts) member(key, record.*count);
  member("seconds", record.seconds);
}

Warnings result_warnings(const MapRecord& record) {
  const Summary& summary = record.summary;
  Warnings warnings = lost_light_warnings(summary.totals, summary.settings.max_steps);
  if (record.imprecise_voxels > 0) {
    warnings.push_back(counted(record.imprecise_voxels, "voxel") +
                       " used up /map/photons before reaching /map/precision.");
  }
  if (record.empty_voxels == summary.events) {
    warnings.emplace_back(
        "no voxel holds any of /map/medium or, without that, lies in the world and outside the "
        "sensors.");
  }
  return warnings;
}

Outcome map_outcome(const MapRecord& record, const IndexNames& index_names) {
  const Warnings late = result_warnings(record);
  Summary summary = record.summary;
  summary.warnings.insert(summary.warnings.end(), late.begin(), late.end());
  JsonOutput json = summary_object(summary, index_names), map = JsonOutput::object();
  for (const auto& [key, count] : counts) map.add(key, record.*count);
  json.add("map", map);
  json.add("map_seconds", record.seconds);
  return {json.text(),
          summary_text(summary, index_names) + "\nMapped " + counted(record.voxels, "voxel") +
              " in " + fmt::format("{:.3f}", record.seconds) +
              " s: " + grouped(record.empty_voxels) + " without photons, " +
              grouped(record.entries) + " non-zero entries\n",
          late, summary.failure()};
}

/// A file on its way.
class MapFile {
 public:
  MapFile(const PendingFile& target, const MapLayout& layout)
      : file_(target.temporary(), target.name()), rows_(file_, layout) {}

  void append(const MapRows& rows) { rows_.append(rows); }

  /// Without a legend it is fit only to be joined to one that has it.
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

}  // namespace

class MapJob::MapChunk final : public Chunk {
 public:
  MapChunk(MapJob& job, const PendingFile* file, bool leads)
      : job_(&job),
        record_(job.record_),
        leads_(leads),
        pipeline_(*job.mapper_, [this](const auto&... block) { store(block...); }) {
    if (file != nullptr) file_.emplace(*file, *job.layout_);
  }

  void add(const UnitRange& range) override { pipeline_.add(range.first, range.end); }

  Outcome finish(const ShardHeader& header) override {
    pipeline_.finish();
    record_.seconds = age_.seconds();
    Summary& summary = record_.summary;
    summary.shard = header.shard;
    // Each of a process's seconds counts in one of its pieces.
    summary.total_seconds = std::exchange(job_->since_start_, {}).seconds();
    job_->record_.summary.startup_seconds = job_->record_.summary.setup_seconds = 0;
    Outcome outcome = map_outcome(record_, *job_->index_names_);
    if (file_) file_->finish(record_, outcome, leads_ ? job_->index_names_ : nullptr, header);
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
    if (job_->receive_) job_->receive_(rows);
  }

  MapJob* job_;
  MapRecord record_;
  bool leads_;
  Stopwatch age_;
  std::optional<MapFile> file_;
  /// Last, so that it is waited for before the others go.
  RowPipeline pipeline_;
};

MapRecord record_of(const Config& config, const MapSettings& map, const Scene& scene,
                    const Runtime& runtime) {
  MapRecord record;
  record.summary.settings = config.run;
  record.config = config.resolved;
  record.provenance = provenance_of(config, scene.detector(), map);
  record.summary.backend = runtime.backend();
  record.summary.device = runtime.device().name;
  record.summary.events = map.grid.voxels();
  record.summary.weighted = config.run.weighted;
  record.summary.geometry = scene.statistics();
  return record;
}

std::unique_ptr<Chunk> MapJob::open(std::uint64_t /*first*/, const PendingFile* file, bool leads) {
  return std::make_unique<MapChunk>(*this, file, leads);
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
    for (const auto& entry : counts) whole.*entry.second += record.*entry.second;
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

}  // namespace aktis::cli

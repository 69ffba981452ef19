// A map as a Job, whose units are its voxels.
#pragma once

#include "backends/device/runtime.hpp"
#include "backends/maps/make/mapper.hpp"
#include "drivers/app/job.hpp"
#include "drivers/cli/progress.hpp"
#include "io/config/config.hpp"
#include "io/results/run_record.hpp"

namespace aktis::cli {

/// All that is known of a map, or of a portion of one, besides its rows.
struct MapRecord {
  Summary summary;                 ///< each voxel counts as an event
  std::string config, provenance;  ///< JSON
  std::uint64_t voxels = 0, empty_voxels = 0, imprecise_voxels = 0, entries = 0;
  double seconds = 0;  ///< from the first survey to the last row
};

/// Without results, warnings and seconds.
MapRecord record_of(const Config& config, const MapSettings& map, const Scene& scene,
                    const Runtime& runtime);

class MapJob final : public Job {
 public:
  /// `record` has no results yet. The first three must outlive the job.
  MapJob(Mapper& mapper, const MapLayout& layout, const IndexNames& index_names, MapRecord record,
         const Stopwatch& since_start)
      : mapper_(&mapper),
        layout_(&layout),
        index_names_(&index_names),
        record_(std::move(record)),
        since_start_(since_start) {}

  /// It gets all rows in order, on another thread.
  void listen(std::function<void(const MapRows&)> receive) { receive_ = std::move(receive); }

  std::uint64_t units() const override { return layout_->grid.voxels(); }
  std::string unit_name() const override { return "voxel"; }
  std::uint64_t min_units() const override { return mapper_->voxels_per_launch(); }
  std::unique_ptr<Chunk> open(std::uint64_t first, const PendingFile* file, bool leads) override;

 private:
  class MapChunk;

  Mapper* mapper_;
  const MapLayout* layout_;
  const IndexNames* index_names_;
  MapRecord record_;
  Stopwatch since_start_;
  std::function<void(const MapRows&)> receive_;
};

Outcome merge_maps(const std::vector<std::filesystem::path>& files, const ShardHeader& header,
                   const PendingFile& target);

}  // namespace aktis::cli

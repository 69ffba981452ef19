// Making a light map.
#pragma once

#include "backends/maps/make/mapper.hpp"
#include "drivers/app/job.hpp"
#include "drivers/app/maps/memory_map.hpp"

namespace aktis::app {

/// The config's "map". Throws InputError without one.
const MapSettings& map_settings(const Config& config);

/// Readies the detector's simulation for the voxels of the config's "map", for a map or a live fit.
/// Warns if their light lies beyond the detector's tables.
Simulation& start_map(LoadedDetector& detector, const Config& config, Warnings& warnings);

/// All that is known of a map, or of a part of one, besides its rows.
struct MapRecord {
  Summary summary;                 ///< each voxel counts as an event
  std::string config, provenance;  ///< JSON
  std::uint64_t voxels = 0, empty_voxels = 0, imprecise_voxels = 0, entries = 0;
  double seconds = 0;  ///< from classifying the first voxel to storing the last row
};

/// Its units are the voxels.
class MapJob final : public Job {
 public:
  /// `config` is the detector's, but for its "map" and settings, and must outlive the job. The
  /// summary's warnings start with `warnings`, to which the set-up adds.
  MapJob(LoadedDetector& detector, const Config& config, Warnings& warnings,
         const JobTimer& timer = {});

  std::uint64_t units() const override { return layout_.grid.voxels(); }
  std::string unit_name() const override { return "voxel"; }
  std::uint64_t min_units() const override { return mapper_.voxels_per_launch(); }
  std::unique_ptr<Chunk> open(std::uint64_t first, const PendingFile* file,
                              bool self_contained) override;

  /// Does the whole job in this process, and adds the warnings about its results.
  std::shared_ptr<MemoryMap> run(Warnings& warnings);

 private:
  class MapChunk;

  JobTimer timer_;
  Mapper mapper_;
  const IndexNames& index_names_;
  MapLayout layout_;
  MapRecord record_;  ///< without results
};

/// The Merge of maps.
Outcome merge_maps(const std::vector<std::filesystem::path>& files, const ShardHeader& header,
                   const PendingFile& target);

}  // namespace aktis::app

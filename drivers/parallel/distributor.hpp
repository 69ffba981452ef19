// Divides a Job among shards and MPI ranks, and keeps its finished work in a checkpoint.
//
// A process's share of the job is its shard, or else the whole. The ranks take ranges of that share
// from a coordinator on the first rank, and write each as one or more chunks. The first rank then
// merges the chunks into the output. A share that ends as one chunk is never merged.
#pragma once

#include <optional>

#include "drivers/app/job.hpp"
#include "drivers/parallel/coordinator.hpp"

namespace aktis::parallel {

struct Distribution {
  std::optional<Shard> shard;
  std::optional<double> checkpoint_seconds;  ///< 0 for no checkpoints; by default 600
  bool resume = false;
  bool alone = false;  ///< ignores the launcher that started this process
};

class Distributor {
 public:
  /// Joins the other ranks, if mpirun or srun started several. Make it before all else.
  explicit Distributor(const Distribution& distribution);
  Distributor(const Distributor&) = delete;
  Distributor& operator=(const Distributor&) = delete;
  ~Distributor();

  const Ranks& ranks() const { return ranks_; }

  /// Reserves `output`, so that a bad one is refused before the set-up. `kind` is "run" or "map".
  /// The job's results must depend on nothing but the config and its inputs.
  void prepare(const std::string& kind, const Config& config,
               const std::optional<std::filesystem::path>& output);
  /// The file that the user gets, if any.
  const std::optional<std::filesystem::path>& output() const { return output_; }

  /// Does this rank's part of the job. The first rank then puts the output in place, and only it
  /// gets the outcome. It tells `resumed` how many units of the share the checkpoint holds and, if
  /// it is the only rank, `progress` of those that are left.
  std::optional<app::Outcome> run(app::Job& job, const app::Progress& resumed,
                                  const app::Progress& progress);

 private:
  class ScratchFolder;
  using Advance = std::function<void(std::uint64_t units)>;

  ShardHeader header_of(const app::Job& job, const UnitRange& range);
  JobIdentity share_of(const app::Job& job);
  /// Does ranges of `share` until the queue is empty, and tells `advance` of the units as they are
  /// done. Returns the outcome if one chunk was the whole share.
  std::optional<app::Outcome> work(app::Job& job, WorkQueue& queue, const UnitRange& share,
                                   const Advance& advance);
  /// Returns the unit at which it stopped, which is before the range's end if a checkpoint is due.
  std::uint64_t fill(app::Chunk& chunk, const UnitRange& range, std::uint64_t min_units,
                     const Advance& advance);
  app::Outcome lead(app::Job& job, const app::Progress& resumed, const app::Progress& progress);
  app::Outcome merge_chunks(JobIdentity share, const Checkpoint& checkpoint,
                            const std::vector<UnitRange>& chunks);

  Distribution distribution_;
  Ranks ranks_;
  std::string kind_, config_;
  std::vector<std::filesystem::path> inputs_;
  std::optional<Fingerprint> fingerprint_;
  std::optional<std::filesystem::path> output_;
  std::unique_ptr<ScratchFolder> scratch_;
  /// The file that the first rank writes: the output, one in the scratch folder, or none.
  std::filesystem::path target_;
  std::optional<Reservation> reservation_;  ///< of the target, and with it of its checkpoint
  /// Takes the share's first chunk, and becomes the target if that is the whole share.
  std::unique_ptr<PendingFile> first_file_;
  std::uint64_t step_ = 0;  ///< the units of one Chunk::add
};

}  // namespace aktis::parallel

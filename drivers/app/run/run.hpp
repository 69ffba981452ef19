// The one assembly of a run: sources, transport and readout, whose batches go to sinks.
#pragma once

#include <functional>

#include "drivers/app/job.hpp"
#include "io/results/run_record.hpp"

namespace aktis::app {

/// Takes the rows of a run as they reach the host, in order. The rows last only for the call, and
/// may be more than this sink has asked for, if another wants them.
class RunSink {
 public:
  virtual ~RunSink() = default;

  virtual void add(const Batch& batch) = 0;
  virtual void add(const Digitized& rows) = 0;

  Keep keep;
  ReadoutKeep keep_readout;
};

struct RunRequest {
  RunSink* sink = nullptr;
  /// An HDF5 file, which gets what the config's /output/save lists.
  std::optional<std::filesystem::path> output{};
  /// Says in the front end's terms how to trace a photon, for the warnings about lost light.
  std::function<std::string(const PhotonId&)> replay{};
  /// If there are any, the sources hold the light of just these events, which ascend. They are one
  /// part of a longer run, for which the caller has called LoadedDetector::restart.
  std::vector<std::uint32_t> events{};
};

struct RunResult {
  RunRecord record;        ///< its totals have an entry for each channel
  bool cancelled = false;  ///< the results are then those of the first photons
};

/// Its units are the photons. With a readout, each event has one more unit after its photons, which
/// ends the event: so exactly one chunk makes an event's dark counts, even if it has no photons.
class RunJob final : public Job {
 public:
  /// `config` is the detector's, but for its sources and settings. The summary's warnings start
  /// with `warnings`, to which the set-up adds.
  RunJob(LoadedDetector& detector, const Config& config, RunRequest request, Warnings& warnings,
         const JobTimer& timer = {});

  std::uint64_t units() const override;
  std::string unit_name() const override { return ends_events() ? "unit" : "photon"; }
  std::uint64_t min_units() const override { return simulation_->batch(); }
  std::unique_ptr<Chunk> open(std::uint64_t first, const PendingFile* file,
                              bool self_contained) override;

  /// Does the whole job in this process. `progress` is called several times a second with the share
  /// that is done, and at the end. If it returns false the run is cancelled, and leaves no file.
  RunResult run(const std::function<bool(double)>& progress = {});

 private:
  class RunChunk;

  bool ends_events() const { return digitizer_ != nullptr && request_.events.empty(); }

  RunRequest request_;
  std::vector<std::filesystem::path> inputs_;
  const IndexNames& index_names_;
  Digitizer* digitizer_ = nullptr;  ///< null without a readout
  Simulation* simulation_ = nullptr;
  RunContents downloaded_;  ///< what comes to the host, for the file and the sink together
  RunRecord record_;        ///< without results
  JobTimer timer_;
};

Outcome outcome_of(const RunRecord& record, const IndexNames& index_names);

/// The Merge of runs.
Outcome merge_runs(const std::vector<std::filesystem::path>& files, const ShardHeader& header,
                   const PendingFile& target);

}  // namespace aktis::app

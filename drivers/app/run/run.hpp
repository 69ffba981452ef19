// A run as a Job.
#pragma once

#include <functional>

#include "backends/device/runtime.hpp"
#include "backends/readout/digitizer.hpp"
#include "backends/transport/simulation.hpp"
#include "drivers/app/job.hpp"
#include "drivers/cli/progress.hpp"
#include "io/config/config.hpp"
#include "io/results/run_record.hpp"

namespace aktis::cli {

/// Its units are the photons. With a readout, each event has one more after its photons, which ends
/// it: so one piece alone makes an event's dark counts, even if it has no photons.
class RunJob final : public Job {
 public:
  /// For a caller that wants the results in memory. Each may be empty.
  struct Listener {
    Simulation::Receiver photons;
    Digitizer::Receiver readout;
    std::function<void(const RunRecord&)> record;  ///< of each finished piece
  };

  struct Setting {
    Simulation& simulation;
    Digitizer* digitizer;  ///< null without a readout
    const IndexNames& index_names;
    RunRecord record;      ///< without results
    RunContents gathered;  ///< brought to the host, whether or not a file takes it
    std::function<std::string(const PhotonId&)> replay;
    Stopwatch since_start;
    Listener listener{};
  };

  explicit RunJob(Setting setting) : setting_(std::move(setting)) {}

  std::uint64_t units() const override;
  std::string unit_name() const override { return setting_.digitizer ? "unit" : "photon"; }
  std::uint64_t min_units() const override { return setting_.simulation.batch(); }
  std::unique_ptr<Chunk> open(std::uint64_t first, const PendingFile* file, bool leads) override;

 private:
  class RunChunk;

  Setting setting_;
};

/// What the config's output file takes; nothing without one.
RunContents contents_of(const Config& config);
/// Without results.
RunRecord record_of(const Config& config, const Scene& scene, const Runtime& runtime);

Outcome outcome_of(const RunRecord& record, const IndexNames& index_names);

/// Adds the devices, results and seconds of another portion, and works out the means.
void add_summary(Summary& sum, const Summary& more);

Outcome merge_runs(const std::vector<std::filesystem::path>& files, const ShardHeader& header,
                   const PendingFile& target);

}  // namespace aktis::cli

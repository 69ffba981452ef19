// What `aktis run` and `aktis map` share: their work may be divided among shards and ranks.
#pragma once

#include "drivers/cli/command.hpp"
#include "drivers/parallel/distributor.hpp"

namespace aktis::cli {

class DistributedCommand {
 public:
  /// Make it before all else, since it starts MPI. `arguments` must outlive it.
  explicit DistributedCommand(const Arguments& arguments);

  /// Reserves the output, starts this rank's device and builds the detector there. `light` is as
  /// for a LoadedDetector.
  app::LoadedDetector& load(const std::string& kind, Config config,
                            const std::optional<std::filesystem::path>& output,
                            const std::optional<std::vector<Source>>& light = {});
  /// Reports the warnings and `note`, does the job with a progress bar, and prints its outcome.
  ExitStatus run(app::Job& job, const std::string& note = "");

  app::JobTimer timer;
  Warnings warnings;

 private:
  const Arguments& arguments_;
  parallel::Distributor distributor_;
  std::optional<Runtime> runtime_;
  std::optional<app::LoadedDetector> detector_;
};

}  // namespace aktis::cli

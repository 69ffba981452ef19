// One process's part in a job: it does ranges of units, and cuts them into pieces.
#pragma once

#include <functional>
#include <optional>

#include "drivers/app/job.hpp"
#include "drivers/cli/progress.hpp"
#include "drivers/parallel/coordinator.hpp"

namespace aktis::cli {

class Worker {
 public:
  struct Setting {
    UnitRange share;
    std::function<ShardHeader(const UnitRange&)> header_of;
    double checkpoint_seconds = 0;  ///< 0 for none
    bool writes = true;
    /// If given, it takes the share's first piece, and is committed if that is the whole share.
    std::unique_ptr<PendingFile> output;
    std::function<void(std::uint64_t units)> advance;
  };

  Worker(Job& job, WorkQueue& queue, Setting setting);

  /// Until the desk has no more. Returns the outcome if one piece was the whole share.
  std::optional<Outcome> work();

 private:
  /// Returns where it stopped.
  std::uint64_t write_chunk(const UnitRange& range);
  std::uint64_t fill(Chunk& chunk, const UnitRange& range);

  Job& job_;
  WorkQueue& queue_;
  Setting setting_;
  std::uint64_t step_;
  std::optional<Outcome> outcome_;
};

}  // namespace aktis::cli

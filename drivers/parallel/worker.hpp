// One process's part in a job: it does ranges of units, and cuts them into chunks.
#pragma once

#include <functional>
#include <optional>

#include "drivers/app/job.hpp"
#include "drivers/parallel/coordinator.hpp"

namespace aktis::parallel {

class Worker {
 public:
  struct Setting {
    UnitRange share;
    std::function<ShardHeader(const UnitRange&)> header_of;
    double checkpoint_seconds = 0;  ///< 0 for none
    bool writes = true;
    /// If given, it takes the share's first chunk, and is committed if that is the whole share.
    std::unique_ptr<PendingFile> output;
    std::function<void(std::uint64_t units)> advance;
  };

  Worker(app::Job& job, WorkQueue& queue, Setting setting);

  /// Works until the queue is empty. Returns the outcome if one chunk was the whole share.
  std::optional<app::Outcome> work();

 private:
  /// Both return the unit at which they stopped, which a checkpoint may put before the range's end.
  std::uint64_t write_chunk(const UnitRange& range);
  std::uint64_t fill(app::Chunk& chunk, const UnitRange& range);

  app::Job& job_;
  WorkQueue& queue_;
  Setting setting_;
  std::uint64_t step_;  ///< the units of one Chunk::add
  std::optional<app::Outcome> outcome_;
};

}  // namespace aktis::parallel

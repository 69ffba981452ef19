// One process's part in a job: it does ranges of units, and cuts them into pieces.
#pragma once

#include <functional>
#include <optional>

#include "drivers/dealer.hpp"
#include "drivers/job.hpp"
#include "drivers/progress.hpp"

namespace aktis::cli {

class Worker {
 public:
  struct Setting {
    UnitRange share;
    std::function<Portion(const UnitRange&)> portion_of;
    double checkpoint_seconds = 0;  ///< 0 for none
    bool writes = true;
    /// If given, it takes the share's first piece, and is committed if that is the whole share.
    std::unique_ptr<PendingFile> output;
    std::function<void(std::uint64_t units)> advance;
  };

  Worker(Job& job, Desk& desk, Setting setting);

  /// Until the desk has no more. Returns the outcome if one piece was the whole share.
  std::optional<Outcome> work();

 private:
  /// Returns where it stopped.
  std::uint64_t do_piece(const UnitRange& range);
  std::uint64_t fill(Piece& piece, const UnitRange& range);

  Job& job_;
  Desk& desk_;
  Setting setting_;
  std::uint64_t step_;
  std::optional<Outcome> outcome_;
};

}  // namespace aktis::cli

// Reads out some of a run's events, whose photons are transported together. The events between
// them get no dark counts and cost nothing.
#pragma once

#include <vector>

#include "backends/readout/digitizer.hpp"
#include "backends/transport/simulation.hpp"

namespace aktis::app {

/// A Digitizer works on consecutive events, so it is started anew after each gap.
class SubsetReadout final : public Tally {
 public:
  /// `events` ascend, include all that have photons, and must outlive it.
  SubsetReadout(Digitizer& digitizer, const Emitter& emitter,
                const std::vector<std::uint32_t>& events, const ReadoutKeep& keep,
                Digitizer::Receiver receive);

  void add(std::uint64_t /*first*/, std::uint64_t /*count*/, const Hits& hits) override {
    device_hits_ = hits;
  }
  /// Call it for each batch, which must have its hits: their host copy shows where the gaps lie.
  void digitize(const Batch& batch);
  ReadoutTotals finish();

 private:
  void start_range();
  void end_range(const Hits& last_hits);

  Digitizer& digitizer_;
  const Emitter& emitter_;
  const std::vector<std::uint32_t>& events_;
  ReadoutKeep keep_;
  Digitizer::Receiver receive_;
  Hits device_hits_;
  std::size_t next_ = 0;              ///< the first of `events_` after the current range
  std::optional<std::uint64_t> end_;  ///< the event that follows the current range, if there is one
  ReadoutTotals totals_;
};

}  // namespace aktis::app

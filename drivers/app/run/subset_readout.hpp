// Reads out some of a run's events, whose photons are transported together. The events between
// them get no dark counts and cost nothing.
#pragma once

#include <algorithm>

#include "backends/readout/digitizer.hpp"
#include "backends/transport/simulation.hpp"
#include "core/base/assert.hpp"
#include "drivers/app/run/rows.hpp"

namespace aktis::app {

/// A Digitizer works on consecutive events, so it is started anew after each gap.
class SubsetReadout final : public Tally {
 public:
  /// `events` ascend, include all that have photons, and must outlive it.
  SubsetReadout(Digitizer& digitizer, const std::vector<std::uint32_t>& events,
                const ReadoutKeep& keep, Digitizer::Receiver receive)
      : digitizer_(digitizer), events_(events), keep_(keep), receive_(std::move(receive)) {
    AKTIS_EXPECT(std::is_sorted(events.begin(), events.end()));
    start_range();
  }

  void add(std::uint64_t /*first*/, std::uint64_t /*count*/, const Hits& hits) override {
    device_hits_ = hits;
  }

  /// Call it after each batch with the host's copy of its hits' events, which shows where the gaps
  /// lie, and with the event of its last photon.
  void digitize(const Column<std::uint32_t>& event, std::uint32_t last_event) {
    AKTIS_EXPECT(event.size == device_hits_.event.size);
    std::size_t first = 0;
    while (end_.value() <= last_event) {
      const std::size_t end = std::lower_bound(event.begin(), event.end(), *end_) - event.begin();
      end_range(rows_of(device_hits_, first, end));
      first = end;
    }
    digitizer_.add(rows_of(device_hits_, first, event.size), last_event, receive_);
  }

  ReadoutTotals finish() {
    while (end_) end_range({});
    return totals_;
  }

 private:
  void start_range() {
    end_.reset();
    if (next_ == events_.size()) return;
    end_ = events_[next_];
    digitizer_.start(*end_, false, keep_);
    for (; next_ < events_.size() && events_[next_] == *end_; ++next_) ++*end_;
  }

  void end_range(const Hits& last_hits) {
    digitizer_.add(last_hits, *end_, receive_);
    totals_.add(digitizer_.finish().totals);
    start_range();
  }

  Digitizer& digitizer_;
  const std::vector<std::uint32_t>& events_;
  ReadoutKeep keep_;
  Digitizer::Receiver receive_;
  Hits device_hits_;
  std::size_t next_ = 0;              ///< the first of `events_` after the current range
  std::optional<std::uint64_t> end_;  ///< the event that follows the current range, if there is one
  ReadoutTotals totals_;
};

}  // namespace aktis::app

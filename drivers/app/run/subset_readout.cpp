#include "drivers/app/run/subset_readout.hpp"

#include <algorithm>

#include "core/base/assert.hpp"
#include "drivers/app/run/rows.hpp"

namespace aktis::app {

SubsetReadout::SubsetReadout(Digitizer& digitizer, const Emitter& emitter,
                             const std::vector<std::uint32_t>& events, const ReadoutKeep& keep,
                             Digitizer::Receiver receive)
    : digitizer_(digitizer),
      emitter_(emitter),
      events_(events),
      keep_(keep),
      receive_(std::move(receive)) {
  AKTIS_EXPECT(std::is_sorted(events.begin(), events.end()));
  start_range();
}

void SubsetReadout::digitize(const Batch& batch) {
  const Column<std::uint32_t>& event = batch.hits.event;
  AKTIS_EXPECT(event.size == device_hits_.event.size);
  const std::uint32_t last_event = emitter_.id(batch.first + batch.count - 1).event;
  std::size_t first = 0;
  while (end_.value() <= last_event) {
    const auto end = static_cast<std::size_t>(std::lower_bound(event.begin(), event.end(), *end_) -
                                              event.begin());
    end_range(rows_of(device_hits_, first, end));
    first = end;
  }
  digitizer_.add(rows_of(device_hits_, first, event.size), last_event, receive_);
}

ReadoutTotals SubsetReadout::finish() {
  while (end_) end_range({});
  return totals_;
}

void SubsetReadout::start_range() {
  end_.reset();
  if (next_ == events_.size()) return;
  std::uint64_t end = events_[next_];
  digitizer_.start(end, false, keep_);
  for (; next_ < events_.size() && events_[next_] == end; ++next_) ++end;
  end_ = end;
}

void SubsetReadout::end_range(const Hits& last_hits) {
  digitizer_.add(last_hits, *end_, receive_);
  totals_.add(digitizer_.finish().totals);
  start_range();
}

}  // namespace aktis::app

// How many photons or rows each event has.
#pragma once

#include <cstdint>
#include <vector>

#include "core/base/intrinsics.hpp"

namespace aktis {

struct CountsView {
  std::uint64_t each = 0;
  const std::uint64_t* sums = nullptr;
  std::uint64_t first_event = 0, end_event = 0;

  /// The count over all earlier events.
  AKTIS_FUNCTION std::uint64_t before(std::uint64_t event) const {
    return each * event +
           (event > first_event && sums != nullptr ? sums[min(event, end_event) - first_event] : 0);
  }
  AKTIS_FUNCTION std::uint64_t in(std::uint64_t event) const {
    return before(event + 1) - before(event);
  }
};

/// The same number in each event, and more in a range of events. Its size follows that range.
struct EventCounts {
  std::uint64_t each = 0;
  std::uint64_t first_event = 0;
  /// Empty, or 0 and then the running sum of what the events from `first_event` on have more.
  std::vector<std::uint64_t> sums{};

  /// `place` takes the array and returns a pointer to where kernels will find it.
  template <class Place>
  CountsView view(Place&& place) const {
    if (sums.empty()) return {each};
    return {each, place("event counts", sums), first_event, first_event + sums.size() - 1};
  }
  CountsView host_view() const;

  /// The most in any event.
  std::uint64_t most() const;
};

EventCounts operator+(const EventCounts& a, const EventCounts& b);

}  // namespace aktis

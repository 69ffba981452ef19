// How many photons or rows each event has.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "core/base/intrinsics.hpp"
#include "core/physics/optics_tables.hpp"

namespace aktis {

struct CountsView {
  std::uint64_t each = 0;
  const std::uint64_t* sums = nullptr;
  std::uint64_t first_event = 0, end_event = 0;

  /// The sum of the counts of all events before `event`.
  AKTIS_FUNCTION std::uint64_t before(std::uint64_t event) const {
    return each * event +
           (event > first_event && sums != nullptr ? sums[min(event, end_event) - first_event] : 0);
  }
  AKTIS_FUNCTION std::uint64_t in(std::uint64_t event) const {
    return before(event + 1) - before(event);
  }
};

/// A count for each event: `each` in all events, plus extra counts in a range of events. Memory is
/// needed only for that range.
struct EventCounts {
  std::uint64_t each = 0;
  std::uint64_t first_event = 0;
  /// The prefix sums of the extra counts, from `first_event` on and starting with 0; or empty.
  std::vector<std::uint64_t> sums{};

  /// `place` takes the array and returns a pointer to where kernels will find it.
  template <class Place>
  CountsView view(Place&& place) const {
    if (sums.empty()) return {each};
    return {each, place("event counts", sums), first_event, first_event + sums.size() - 1};
  }
  CountsView host_view() const { return view(InPlace{}); }

  /// The largest count of any event.
  std::uint64_t maximum() const {
    std::uint64_t more = 0;
    for (std::size_t i = 1; i < sums.size(); ++i) more = std::max(more, sums[i] - sums[i - 1]);
    return each + more;
  }
};

inline EventCounts operator+(const EventCounts& a, const EventCounts& b) {
  EventCounts total = a.sums.empty() ? b : a;
  total.each = a.each + b.each;
  if (a.sums.empty() || b.sums.empty()) return total;
  const CountsView x = a.host_view(), y = b.host_view();
  total.first_event = std::min(a.first_event, b.first_event);
  total.sums.clear();
  for (std::uint64_t e = total.first_event; e <= std::max(x.end_event, y.end_event); ++e) {
    total.sums.push_back(x.before(e) + y.before(e) - total.each * e);
  }
  return total;
}

}  // namespace aktis

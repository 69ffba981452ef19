#include "backends/sources/event_counts.hpp"

#include <algorithm>

#include "core/physics/optics_tables.hpp"

namespace aktis {

CountsView EventCounts::host_view() const { return view(InPlace{}); }

std::uint64_t EventCounts::maximum() const {
  std::uint64_t more = 0;
  for (std::size_t i = 1; i < sums.size(); ++i) more = std::max(more, sums[i] - sums[i - 1]);
  return each + more;
}

EventCounts operator+(const EventCounts& a, const EventCounts& b) {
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

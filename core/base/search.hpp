// Binary search over indices, for device code and for sequences that have no iterators.
#pragma once

#include "core/base/assert.hpp"
#include "core/base/portability.hpp"

namespace aktis {

/// The first index in [low, high) for which `is_before` is false, or else `high`. It must be true
/// of all indices before that one, and false of all after it.
template <class Index, class Predicate>
AKTIS_FUNCTION Index partition_index(Index low, Index high, const Predicate& is_before) {
  AKTIS_EXPECT(low <= high);
  AKTIS_NO_UNROLL
  while (low < high) {
    const Index middle = low + (high - low) / 2;
    const bool before = is_before(middle);
    low = before ? middle + 1 : low;
    high = before ? high : middle;
  }
  return low;
}

}  // namespace aktis

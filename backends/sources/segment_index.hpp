// Maps photons to segments: consecutive runs of photons of any length, such as those of one event.
#pragma once

#include "backends/device/kokkos_ext.hpp"
#include "backends/device/memory/buffers.hpp"
#include "core/base/intrinsics.hpp"
#include "core/base/search.hpp"

namespace aktis {

/// Finds the segment of each photon of a batch. A guide table holds the segment of every 64th
/// photon, so each photon searches only the few segments between two of its entries.
struct SegmentIndex {
  static constexpr std::uint32_t stride = 64;

  const std::uint64_t* firsts;  ///< the first photon of each segment
  std::uint32_t segments;
  std::uint64_t first;
  std::uint32_t count;
  std::uint32_t* guide;

  /// The segment of the photon `first` + i.
  AKTIS_FUNCTION std::uint32_t segment_of(std::uint32_t i) const {
    AKTIS_EXPECT(i < count);
    return search(guide[i / stride], guide[i / stride + 1], first + i);
  }

  /// The kernel that fills the guide table.
  AKTIS_FUNCTION void operator()(std::uint32_t mark) const {
    guide[mark] = search(0, segments - 1, first + min(mark * stride, count - 1));
  }

 private:
  AKTIS_FUNCTION std::uint32_t search(std::uint32_t low, std::uint32_t high,
                                      std::uint64_t photon) const {
    return partition_index(low, high, [&](std::uint32_t k) { return firsts[k + 1] <= photon; });
  }
};

/// Indexes the photons [first, first + count), with its guide table in `guide`.
template <class Space>
SegmentIndex index_segments(const Space& space, const std::uint64_t* firsts, std::uint32_t segments,
                            std::uint64_t first, std::uint32_t count,
                            Buffer<std::uint32_t, Space>& guide) {
  const std::uint32_t marks = count / SegmentIndex::stride + 2;
  const SegmentIndex index{firsts, segments, first, count, guide.reserve(marks)};
  Kokkos::parallel_for("aktis::guide", range_policy(space, marks), index);
  return index;
}

/// The kernel of an exclusive prefix sum in place.
struct PrefixSum {
  using value_type = std::uint64_t;  // NOLINT(readability-identifier-naming): Kokkos's name

  std::uint64_t* values;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint64_t& sum, bool is_final) const {
    const std::uint64_t count = values[i];
    if (is_final) values[i] = sum;
    sum += count;
  }
};

/// Replaces `size` counts by their `size` + 1 prefix sums, and returns the total.
template <class Space>
std::uint64_t prefix_sum(const Space& space, std::uint64_t* counts, std::size_t size) {
  const Kokkos::View<std::uint64_t, typename Space::memory_space, Kokkos::MemoryUnmanaged> last(
      counts + size);
  std::uint64_t total = 0;
  space.fence();
  Kokkos::deep_copy(last, total);
  Kokkos::parallel_scan("aktis::prefix sum", range_policy(space, size + 1), PrefixSum{counts});
  space.fence();
  Kokkos::deep_copy(total, last);
  return total;
}

}  // namespace aktis

// Entries that each own a run of photons, of any length, zero included.
#pragma once

#include "backends/device/buffers.hpp"
#include "backends/device/kokkos_ext.hpp"
#include "core/base/intrinsics.hpp"

namespace aktis {

/// Finds the entries of the photons of one batch. A guide names that of every 64th, so a photon
/// searches only among the few entries between two of those.
struct RaggedBatch {
  static constexpr std::uint32_t stride = 64;

  const std::uint64_t* firsts;  ///< of each entry, its first photon
  std::uint32_t entries;
  std::uint64_t first;
  std::uint32_t count;
  std::uint32_t* guide;

  /// Of the photon `first` + i.
  AKTIS_FUNCTION std::uint32_t entry_of(std::uint32_t i) const {
    return search(guide[i / stride], guide[i / stride + 1], first + i);
  }

  /// The kernel that fills the guide.
  AKTIS_FUNCTION void operator()(std::uint32_t mark) const {
    guide[mark] = search(0, entries - 1, first + min(mark * stride, count - 1));
  }

 private:
  AKTIS_FUNCTION std::uint32_t search(std::uint32_t low, std::uint32_t high,
                                      std::uint64_t photon) const {
    AKTIS_NO_UNROLL
    while (low < high) {
      const std::uint32_t middle = high - (high - low) / 2;
      const bool reached = firsts[middle] <= photon;
      low = reached ? middle : low;
      high = reached ? high : middle - 1;
    }
    return low;
  }
};

template <class Space>
class RaggedGuide {
 public:
  RaggedBatch lay(const Space& space, const std::uint64_t* firsts, std::size_t entries,
                  std::uint64_t first, std::uint32_t count) {
    const std::uint32_t marks = count / RaggedBatch::stride + 2;
    const RaggedBatch batch{firsts, static_cast<std::uint32_t>(entries), first, count,
                            guide_.reserve(marks)};
    Kokkos::parallel_for("aktis::guide", range_policy(space, marks), batch);
    return batch;
  }

 private:
  Buffer<std::uint32_t, Space> guide_{"guide to entries"};
};

/// The kernel that replaces each count by the sum of those before it.
struct RunningSum {
  using value_type = std::uint64_t;  // NOLINT(readability-identifier-naming): Kokkos's name

  std::uint64_t* values;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint64_t& sum, bool is_final) const {
    const std::uint64_t count = values[i];
    if (is_final) values[i] = sum;
    sum += count;
  }
};

/// Turns `size` counts into `size` + 1 running sums, and returns the last.
template <class Space>
std::uint64_t sum_up(const Space& space, std::uint64_t* counts, std::size_t size) {
  const Kokkos::View<std::uint64_t, typename Space::memory_space, Kokkos::MemoryUnmanaged> last(
      counts + size);
  std::uint64_t total = 0;
  space.fence();
  Kokkos::deep_copy(last, total);
  Kokkos::parallel_scan("aktis::running sum", range_policy(space, size + 1), RunningSum{counts});
  space.fence();
  Kokkos::deep_copy(total, last);
  return total;
}

}  // namespace aktis

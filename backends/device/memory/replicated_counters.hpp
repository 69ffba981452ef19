// Counters that all threads of a device add to. Atomic additions to one cache line are serialised,
// so a short list of counters is kept in many replicas, and each thread caches its latest
// additions.
#pragma once

#include <algorithm>
#include <vector>

#include "backends/device/memory/buffers.hpp"

namespace aktis {

struct CounterReplicas {
  std::uint64_t* words = nullptr;
  std::uint32_t replicas = 1, stride = 0;
};

/// A thread's direct-mapped cache of additions that it has not made yet.
class CounterCache {
 public:
  AKTIS_FUNCTION CounterCache(const CounterReplicas& counts, std::uint32_t thread)
      : counters_(counts.words + std::size_t{thread % counts.replicas} * counts.stride) {}

  AKTIS_FUNCTION void add(std::uint32_t counter, std::uint64_t amount) {
    Line& line = lines_[counter % size];
    if (line.counter != counter) flush(line);
    line = {counter, line.amount + amount};
  }

  AKTIS_FUNCTION void flush() {
    for (Line& line : lines_) flush(line);
  }

 private:
  static constexpr std::uint32_t size = 8;
  struct Line {
    std::uint32_t counter = 0;
    std::uint64_t amount = 0;
  };

  AKTIS_FUNCTION void flush(Line& line) {
    if (line.amount > 0) Kokkos::atomic_fetch_add(&counters_[line.counter], line.amount);
    line.amount = 0;
  }

  std::uint64_t* counters_;
  Line lines_[size];
};

template <class Space>
class ReplicatedCounters {
 public:
  /// The counters start at 0.
  ReplicatedCounters(const Space& space, std::uint32_t size) : space_(space), size_(size) {
    view_.stride = (size + line - 1) / line * line;
    view_.replicas = std::clamp(max_words / std::max(view_.stride, line), 1U,
                                static_cast<std::uint32_t>(space.concurrency()));
    view_.words = words_.reserve(words());
    clear();
  }

  const CounterReplicas& view() const { return view_; }

  void clear() { words_.zero(space_, words()); }

  std::vector<std::uint64_t> download() {
    const Column<std::uint64_t> all = words_.download(space_, words());
    std::vector<std::uint64_t> counts(all.data, all.data + size_);
    for (std::size_t replica = 1; replica < view_.replicas; ++replica) {
      for (std::size_t i = 0; i < size_; ++i) counts[i] += all[replica * view_.stride + i];
    }
    return counts;
  }

 private:
  static constexpr std::uint32_t line = 16;         ///< words
  static constexpr std::uint32_t max_words = 4096;  ///< in all replicas, if there are several

  std::size_t words() const { return std::size_t{view_.replicas} * view_.stride; }

  Space space_;
  std::uint32_t size_;
  CounterReplicas view_;
  Buffer<std::uint64_t, Space> words_{"counts"};
};

}  // namespace aktis

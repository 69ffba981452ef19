// Counts that all threads of a device add to. Atomic additions to one line of memory take turns, so
// a short list of counts is kept in many copies, and a thread holds back what it adds.
#pragma once

#include <algorithm>
#include <vector>

#include "backends/device/buffers.hpp"

namespace aktis {

struct CounterReplicas {
  std::uint64_t* words = nullptr;
  std::uint32_t copies = 1, stride = 0;
};

/// A thread's latest counts.
class CounterCache {
 public:
  AKTIS_FUNCTION CounterCache(const CounterReplicas& counts, std::uint32_t thread)
      : counters_(counts.words + std::size_t{thread % counts.copies} * counts.stride) {}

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
  /// They start at 0.
  ReplicatedCounters(const Space& space, std::uint32_t size) : space_(space), size_(size) {
    view_.stride = (size + line - 1) / line * line;
    view_.copies = std::clamp(most_words / std::max(view_.stride, line), 1U,
                              static_cast<std::uint32_t>(space.concurrency()));
    view_.words = words_.reserve(words());
    clear();
  }

  const CounterReplicas& view() const { return view_; }

  void clear() { words_.zero(space_, words()); }

  std::vector<std::uint64_t> download() {
    const Column<std::uint64_t> all = words_.download(space_, words());
    std::vector<std::uint64_t> counts(all.data, all.data + size_);
    for (std::size_t copy = 1; copy < view_.copies; ++copy) {
      for (std::size_t i = 0; i < size_; ++i) counts[i] += all[copy * view_.stride + i];
    }
    return counts;
  }

 private:
  static constexpr std::uint32_t line = 16;          ///< words
  static constexpr std::uint32_t most_words = 4096;  ///< in all copies, if there are several

  std::size_t words() const { return std::size_t{view_.copies} * view_.stride; }

  Space space_;
  std::uint32_t size_;
  CounterReplicas view_;
  Buffer<std::uint64_t, Space> words_{"counts"};
};

}  // namespace aktis

// The parallel BVH algorithms are sequences of passes over arrays, written once for any Executor:
// HostExecutor runs a pass as a plain loop, and KokkosExecutor (backends/bvh) as a kernel. No pass
// depends on the order of its threads, so every Executor builds the same BVH.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <new>
#include <vector>

#include "core/base/assert.hpp"
#include "core/base/portability.hpp"

namespace aktis {

/// An array in an Executor's memory.
template <class T>
using ExecutorArray = std::shared_ptr<T[]>;

struct HostExecutor {
  /// The values are not initialised.
  template <class T>
  static ExecutorArray<T> make_array(std::size_t size) {
    constexpr std::align_val_t alignment{alignof(T)};
    return {static_cast<T*>(::operator new(size * sizeof(T), alignment)),
            [](T* values) { ::operator delete (values, std::align_val_t{alignof(T)}); }};
  }

  /// Makes the host's values readable by passes. They must outlive the result.
  template <class T>
  static ExecutorArray<const T> upload(const T* values, std::size_t /*size*/) {
    return {ExecutorArray<const T>(), values};
  }

  template <class T>
  static void copy_to_host(const T* values, std::size_t size, T* host) {
    std::copy_n(values, size, host);
  }

  /// The array itself if the host can read it, and otherwise a copy.
  template <class T>
  static ExecutorArray<T> download(ExecutorArray<T> values, std::size_t /*size*/) {
    return values;
  }

  template <class Pass>
  static void for_each(std::uint32_t count, const Pass& pass) {
    for (std::uint32_t i = 0; i < count; ++i) pass(i);
  }

  /// An exclusive prefix sum: calls `pass.write(i, offset)` with the sum of `pass.size` before i,
  /// and returns the total.
  template <class Pass>
  static std::uint32_t scan(std::uint32_t count, const Pass& pass) {
    std::uint32_t offset = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::uint32_t size = pass.size(i);
      pass.write(i, offset);
      offset += size;
    }
    return offset;
  }

  /// For use within a pass.
  static void atomic_max(std::uint64_t& word, std::uint64_t value) { word = std::max(word, value); }
};

/// A pass of one thread that writes a value to the Executor's memory.
template <class T>
struct StoreValue {
  T* target;
  T value;

  AKTIS_FUNCTION void operator()(std::uint32_t /*i*/) const { *target = value; }
};

/// A scan that lists the inner nodes one level below those of `level`.
template <class Node>
struct ListInnerChildren {
  const Node* nodes;
  const std::uint32_t* level;
  std::uint32_t* next;

  AKTIS_FUNCTION std::uint32_t size(std::uint32_t i) const {
    const Node& node = nodes[level[i]];
    return (nodes[node.child(0)].is_leaf() ? 0 : 1) + (nodes[node.child(1)].is_leaf() ? 0 : 1);
  }
  AKTIS_FUNCTION void write(std::uint32_t i, std::uint32_t offset) const {
    for (std::uint32_t side = 0; side < 2; ++side) {
      const std::uint32_t child = nodes[level[i]].child(side);
      if (!nodes[child].is_leaf()) next[offset++] = child;
    }
  }
};

template <class Pass>
struct OnLevel {
  const std::uint32_t* level;
  Pass pass;

  AKTIS_FUNCTION void operator()(std::uint32_t i) const { pass(level[i]); }
};

/// Calls `pass(node)` for each inner node of a binary tree, level by level from the deepest. A Node
/// has `is_leaf()` and `child(side)`.
template <class Executor, class Node, class Pass>
void bottom_up(Executor& executor, const Node* nodes, std::uint32_t root, std::uint32_t leaves,
               const Pass& pass) {
  const auto inner = executor.template make_array<std::uint32_t>(leaves);
  executor.for_each(1, StoreValue<std::uint32_t>{inner.get(), root});
  std::vector<std::uint32_t> starts{0};  // of each level in `inner`, and then the end of the last
  for (std::uint32_t size = leaves > 1 ? 1 : 0; size > 0;) {
    std::uint32_t* level = inner.get() + starts.back();
    starts.push_back(starts.back() + size);
    size = executor.scan(size, ListInnerChildren<Node>{nodes, level, level + size});
  }
  AKTIS_ASSERT(starts.back() == leaves - 1);  // every inner node hangs from the root
  for (std::size_t i = starts.size() - 1; i-- > 0;) {
    executor.for_each(starts[i + 1] - starts[i], OnLevel<Pass>{inner.get() + starts[i], pass});
  }
}

}  // namespace aktis

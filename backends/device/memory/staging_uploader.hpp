// Moves large arrays from ordinary host memory to a device at the speed of the bus.
#pragma once

#include <algorithm>

#include "backends/device/memory/buffers.hpp"
#include "backends/device/runtime/helper_thread.hpp"

namespace aktis {

/// Copies through two pinned buffers: host threads fill one while the other is being transferred.
template <class Space>
class StagingUploader {
 public:
  /// For arrays of up to `bytes`. Pinning memory is slow, so construct this during set-up.
  explicit StagingUploader(std::size_t bytes) {
    if (on_host || bytes < min_bytes) return;
    pinned_ = allocate<Kokkos::View<char*, PinnedSpace>>("pinned buffers", 2 * chunk);
  }

  /// Returns the pointer for kernels on `space`: into `buffer` on a GPU, or else `values` itself.
  template <class T>
  const T* send(const Space& space, const T* values, std::size_t size, Buffer<T, Space>& buffer) {
    if constexpr (on_host) {
      return values;
    } else {
      if (size * sizeof(T) < min_bytes) return buffer.upload(space, values, size);
      stream(space, reinterpret_cast<char*>(buffer.reserve(size)),
             reinterpret_cast<const char*>(values), size * sizeof(T));
      return buffer.data();
    }
  }

 private:
  template <class Memory>
  using Bytes = Kokkos::View<char*, Memory, Kokkos::MemoryUnmanaged>;

  static constexpr std::size_t chunk = std::size_t{1} << 25U, min_bytes = chunk / 4;
  static constexpr bool on_host = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

  void stream(const Space& space, char* to, const char* from, std::size_t bytes) {
    for (std::size_t at = 0; at < bytes; at += chunk) {
      const std::size_t size = std::min(chunk, bytes - at);
      offset_ = chunk - offset_;
      copy_with_threads(pinned_.data() + offset_, from + at, size);
      space.fence();  // frees the other buffer for the next round
      Kokkos::deep_copy(space, Bytes<typename Space::memory_space>(to + at, size),
                        Bytes<PinnedSpace>(pinned_.data() + offset_, size));
    }
  }

  Kokkos::View<char*, PinnedSpace> pinned_;
  std::size_t offset_ = 0;
};

}  // namespace aktis

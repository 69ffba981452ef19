// Moves large arrays from ordinary host memory to a device at the speed of the bus.
#pragma once

#include <algorithm>

#include "backends/device/buffers.hpp"
#include "backends/device/helper_thread.hpp"

namespace aktis {

/// Threads fill one of two pinned buffers while the other is on its way.
template <class Space>
class StagingUploader {
 public:
  /// For columns of up to `bytes`. Pinning takes time, so it belongs to set-up.
  explicit StagingUploader(std::size_t bytes) {
    if (on_host || bytes < least) return;
    pinned_ = allocate<Kokkos::View<char*, PinnedSpace>>("pinned buffers", 2 * chunk);
  }

  /// Where kernels on `space` will find the values: in `buffer`, or where they are for a CPU.
  template <class T>
  const T* send(const Space& space, const T* values, std::size_t size, Buffer<T, Space>& buffer) {
    if constexpr (on_host) {
      return values;
    } else {
      if (size * sizeof(T) < least) return buffer.upload(space, values, size);
      stream(space, reinterpret_cast<char*>(buffer.reserve(size)),
             reinterpret_cast<const char*>(values), size * sizeof(T));
      return buffer.data();
    }
  }

 private:
  template <class Memory>
  using Bytes = Kokkos::View<char*, Memory, Kokkos::MemoryUnmanaged>;

  static constexpr std::size_t chunk = std::size_t{1} << 25U, least = chunk / 4;
  static constexpr bool on_host = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

  void stream(const Space& space, char* to, const char* from, std::size_t bytes) {
    for (std::size_t at = 0; at < bytes; at += chunk) {
      const std::size_t size = std::min(chunk, bytes - at);
      turn_ = chunk - turn_;
      copy_with_threads(pinned_.data() + turn_, from + at, size);
      space.fence();  // frees the other buffer for the next round
      Kokkos::deep_copy(space, Bytes<typename Space::memory_space>(to + at, size),
                        Bytes<PinnedSpace>(pinned_.data() + turn_, size));
    }
  }

  Kokkos::View<char*, PinnedSpace> pinned_;
  std::size_t turn_ = 0;
};

}  // namespace aktis

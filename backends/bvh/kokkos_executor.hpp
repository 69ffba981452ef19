// The Executor of geometry/bvh/executor.hpp on a Kokkos execution space.
#pragma once

#include "backends/device/helper_thread.hpp"
#include "backends/device/kokkos_ext.hpp"
#include "backends/device/staging_uploader.hpp"
#include "geometry/bvh/executor.hpp"

namespace aktis {

template <class Pass>
struct BvhScan {
  using value_type = std::uint32_t;

  Pass pass;

  AKTIS_FUNCTION void operator()(std::uint32_t i, std::uint32_t& offset, bool final) const {
    const std::uint32_t size = pass.size(i);
    if (final) pass.write(i, offset);
    offset += size;
  }
};

template <class Space>
class KokkosExecutor {
 public:
  /// `bytes` is about the size of the largest upload.
  KokkosExecutor(const Space& space, std::size_t bytes) : space_(space), uploader_(bytes) {}

  template <class T>
  ExecutorArray<T> make_array(std::size_t size) const {
    if constexpr (on_host) {
      return HostExecutor::make_array<T>(size);
    } else {
      const auto buffer = std::make_shared<Buffer<char, Space>>("bvh");
      return {buffer, reinterpret_cast<T*>(buffer->reserve(size * sizeof(T)))};
    }
  }

  template <class T>
  ExecutorArray<const T> upload(const T* values, std::size_t size) {
    const auto buffer = std::make_shared<Buffer<char, Space>>("bvh input");
    const char* bytes =
        uploader_.send(space_, reinterpret_cast<const char*>(values), size * sizeof(T), *buffer);
    space_.fence();
    return {buffer, reinterpret_cast<const T*>(bytes)};
  }

  template <class T>
  void copy_to_host(const T* values, std::size_t size, T* host) {
    if constexpr (on_host) {
      HostExecutor::copy_to_host(values, size, host);
    } else {
      copy_from_device(reinterpret_cast<const char*>(values), size * sizeof(T),
                       reinterpret_cast<char*>(host));
    }
  }

  template <class T>
  ExecutorArray<T> download(ExecutorArray<T> values, std::size_t size) {
    if constexpr (on_host) {
      return values;
    } else {
      ExecutorArray<T> host = HostExecutor::make_array<T>(size);
      copy_to_host(values.get(), size, host.get());
      return host;
    }
  }

  /// Waits for the kernel, since the pass's arrays may be freed at once.
  template <class Pass>
  void for_each(std::uint32_t count, const Pass& pass) const {
    Kokkos::parallel_for("aktis::bvh pass", range_policy(space_, count), pass);
    space_.fence();
  }

  template <class Pass>
  std::uint32_t scan(std::uint32_t count, const Pass& pass) const {
    std::uint32_t total = 0;
    Kokkos::parallel_scan("aktis::bvh scan", range_policy(space_, count), BvhScan<Pass>{pass},
                          total);
    space_.fence();
    return total;
  }

  AKTIS_FUNCTION static void atomic_max(std::uint64_t& word, std::uint64_t value) {
    Kokkos::atomic_fetch_max(&word, value);
  }

 private:
  static constexpr bool on_host = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

  template <class Memory>
  using Bytes = Kokkos::View<char*, Memory, Kokkos::MemoryUnmanaged>;

  /// Fresh host memory is slower to fill than the bus is to cross, so several threads fill it.
  void copy_from_device(const char* from, std::size_t bytes, char* to) const {
    const std::size_t chunk = std::min(bytes, std::size_t{1} << 26U);
    const auto pinned = allocate<Kokkos::View<char*, PinnedSpace>>("pinned buffer", chunk);
    for (std::size_t at = 0; at < bytes; at += chunk) {
      const std::size_t size = std::min(chunk, bytes - at);
      Kokkos::deep_copy(space_, Bytes<PinnedSpace>(pinned.data(), size),
                        Bytes<typename Space::memory_space>(const_cast<char*>(from) + at, size));
      space_.fence();
      copy_with_threads(to + at, pinned.data(), size);
    }
  }

  Space space_;
  StagingUploader<Space> uploader_;
};

}  // namespace aktis

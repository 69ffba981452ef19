// Moves large arrays from ordinary host memory to a device at the speed of the bus.
#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "backends/device/memory/buffers.hpp"
#include "backends/device/runtime/helper_thread.hpp"
#include "backends/device/runtime/thread_team.hpp"

namespace aktis {

/// Copies through two pinned buffers: host threads fill one while the other is being transferred.
template <class Space>
class StagingUploader {
 public:
  static constexpr bool on_host = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

  template <std::size_t N>
  using Widths = std::array<std::size_t, N>;  ///< the bytes of a row in each column
  template <std::size_t N>
  using Starts = std::array<char*, N>;  ///< null for a column of width 0

  /// For about `bytes` in all. Pinning memory is slow, so construct this during set-up.
  explicit StagingUploader(std::size_t bytes) {
    if (on_host || bytes < min_bytes) return;
    chunk_ = std::clamp(bytes / min_bytes / 64, std::size_t{1}, std::size_t{4}) * min_bytes;
    pinned_ = allocate<Kokkos::View<char*, PinnedSpace>>("pinned buffers", 2 * chunk_);
  }

  /// Returns the pointer for kernels on `space`: into `buffer` on a GPU, or else `values` itself.
  template <class T>
  const T* send(const Space& space, const T* values, std::size_t size, Buffer<T, Space>& buffer) {
    if (on_host || size * sizeof(T) < min_bytes) {
      return on_host ? values : buffer.upload(space, values, size);
    }
    const auto fill = [values](std::size_t first, std::size_t count, const Starts<1>& to) {
      std::memcpy(to[0], values + first, count * sizeof(T));
    };
    stream(space, size, Widths<1>{sizeof(T)},
           Starts<1>{reinterpret_cast<char*>(buffer.reserve(size))}, fill);
    return buffer.data();
  }

  /// Puts columns of `rows` into `buffer`, and returns where they start. Several threads call
  /// `fill(first, count, starts)`, which writes the rows [first, first + count) to `starts`.
  template <std::size_t N, class Fill>
  Starts<N> send_columns(const Space& space, std::size_t rows, const Widths<N>& widths,
                         Buffer<char, Space>& buffer, const Fill& fill) {
    if (rows == 0 || sum(widths) == 0) return {};
    const Starts<N> to = lay_out(buffer.reserve(padded(rows) * sum(widths)), rows, widths);
    stream(space, rows, widths, to, fill);
    return to;
  }

 private:
  template <class Memory>
  using Bytes = Kokkos::View<char*, Memory, Kokkos::MemoryUnmanaged>;

  static constexpr std::size_t min_bytes = std::size_t{1} << 23U;
  static constexpr std::size_t row_multiple = 64;  ///< so that each column starts a cache line

  static std::size_t padded(std::size_t rows) {
    return (rows + row_multiple - 1) / row_multiple * row_multiple;
  }

  template <std::size_t N>
  static std::size_t sum(const Widths<N>& widths) {
    return std::accumulate(widths.begin(), widths.end(), std::size_t{0});
  }

  template <std::size_t N>
  static Starts<N> lay_out(char* memory, std::size_t rows, const Widths<N>& widths) {
    Starts<N> starts{};
    for (std::size_t i = 0; i < N; memory += padded(rows) * widths[i++]) {
      if (widths[i] > 0) starts[i] = memory;
    }
    return starts;
  }

  template <std::size_t N, class Fill>
  void stream(const Space& space, std::size_t rows, const Widths<N>& widths, const Starts<N>& to,
              const Fill& fill) {
    const std::size_t width = sum(widths), piece = padded(ThreadTeam::piece_bytes / width);
    ThreadTeam team(rows * width);
    const auto fill_all = [&](std::size_t first, std::size_t count, const Starts<N>& starts) {
      team.for_each((count + piece - 1) / piece, [&](std::size_t number) {
        const std::size_t row = number * piece;
        Starts<N> own = starts;
        for (std::size_t i = 0; i < N; ++i) own[i] += row * widths[i];
        fill(first + row, std::min(piece, count - row), own);
      });
    };
    const auto transfer = [&](std::size_t first, std::size_t count, const Starts<N>& from) {
      for (std::size_t i = 0; i < N; ++i) {
        const std::size_t bytes = count * widths[i];
        if (bytes == 0) continue;
        Kokkos::deep_copy(space,
                          Bytes<typename Space::memory_space>(to[i] + first * widths[i], bytes),
                          Bytes<Kokkos::HostSpace>(from[i], bytes));
      }
    };
    if (on_host) {
      space.fence();
      fill_all(0, rows, to);
    } else if (chunk_ == 0) {
      const auto unpinned =
          allocate<Kokkos::View<char*, Kokkos::HostSpace>>("staging", padded(rows) * width);
      const Starts<N> staged = lay_out(unpinned.data(), rows, widths);
      fill_all(0, rows, staged);
      transfer(0, rows, staged);
      space.fence();
    } else {
      const std::size_t chunk_rows = chunk_ / width / row_multiple * row_multiple;
      for (std::size_t first = 0; first < rows; first += chunk_rows) {
        const std::size_t count = std::min(chunk_rows, rows - first);
        const Starts<N> staged = lay_out(pinned_.data() + free_offset_, count, widths);
        fill_all(first, count, staged);
        space.fence();  // frees the other buffer for the next round
        transfer(first, count, staged);
        free_offset_ = chunk_ - free_offset_;
      }
    }
  }

  Kokkos::View<char*, PinnedSpace> pinned_;
  std::size_t chunk_ = 0;  ///< the bytes of each pinned buffer
  std::size_t free_offset_ = 0;
};

}  // namespace aktis

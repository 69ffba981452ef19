// Sorts 64-bit keys on the device.
#pragma once

#include <Kokkos_Sort.hpp>

#include "backends/device/memory/buffers.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include <cub/device/device_radix_sort.cuh>
#endif

namespace aktis {

/// Only the bits [first, end) need sorting: the keys ascend already in the bits below, and have
/// none above.
struct UnsortedKeys {
  std::uint64_t* words;
  std::uint32_t count;
  int first, end;
};

template <class Space>
class KeySort {
 public:
  /// Makes room for this many words.
  void reserve(std::size_t /*count*/) {}

  /// Returns where the sorted words are, until the next call. The given ones are lost.
  const std::uint64_t* operator()(const Space& /*space*/, const UnsortedKeys& keys) {
    using Words = Kokkos::View<std::uint64_t*, Kokkos::Device<Space, typename Space::memory_space>>;
    if (keys.count > 1) allocating([&] { Kokkos::sort(Words(keys.words, keys.count)); });
    return keys.words;
  }
};

#ifdef KOKKOS_ENABLE_CUDA
/// Kokkos::sort would allocate its scratch memory anew in each call, and go through all 64 bits.
template <>
class KeySort<Kokkos::Cuda> {
 public:
  void reserve(std::size_t count) { spare_.reserve(count); }

  const std::uint64_t* operator()(const Kokkos::Cuda& space, const UnsortedKeys& keys) {
    cub::DoubleBuffer<std::uint64_t> words(keys.words, spare_.reserve(keys.count));
    std::size_t bytes = 0;
    const auto sort = [&](char* scratch) {
      const cudaError_t error = cub::DeviceRadixSort::SortKeys(
          scratch, bytes, words, keys.count, keys.first, keys.end, space.cuda_stream());
      if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
    };
    sort(nullptr);  // only tells the size
    if (bytes > scratch_size_) scratch_size_ = 2 * bytes;
    sort(scratch_.reserve(scratch_size_));
    return words.Current();
  }

 private:
  std::size_t scratch_size_ = 0;
  Buffer<std::uint64_t, Kokkos::Cuda> spare_{"spare keys"};
  Buffer<char, Kokkos::Cuda> scratch_{"sorting scratch"};
};
#endif

}  // namespace aktis

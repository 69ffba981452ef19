// The one home for differences between Kokkos versions, and for each backend's launch settings.
#pragma once

#include <Kokkos_Core.hpp>

#include <cstdint>

#ifndef AKTIS_BLOCKS
#define AKTIS_BLOCKS 5
#endif

namespace aktis {

/// CPU threads are few, and take many photons at a time.
template <class Space>
struct LaunchSettings {
  using Bounds = Kokkos::LaunchBounds<>;
  static constexpr std::uint32_t block = 1;
  static constexpr std::uint32_t claim = 64;

  static std::uint64_t batch(const Space& space) {
    return std::uint64_t{1 << 17} * static_cast<std::uint64_t>(std::min(space.concurrency(), 32));
  }
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct LaunchSettings<Kokkos::Cuda> {
  static constexpr std::uint32_t block = 128;
  using Bounds = Kokkos::LaunchBounds<block, AKTIS_BLOCKS>;
  static constexpr std::uint32_t claim = 4;

  static std::uint64_t batch(const Kokkos::Cuda& /*space*/) {
    std::size_t free = 0, total = 0;
    cudaMemGetInfo(&free, &total);
    return std::clamp<std::uint64_t>(free / 512, 1 << 16, 1 << 25);
  }
};
#endif

template <class Space, class... Traits>
Kokkos::RangePolicy<Space, Kokkos::IndexType<std::uint32_t>, Traits...> over(const Space& space,
                                                                             std::size_t count) {
  return {space, 0, static_cast<std::uint32_t>(count)};
}

/// Starts Kokkos without letting it see the program's arguments. With no `device` it leaves GPUs
/// alone where this version of Kokkos allows that; see `can_start_without_gpu`.
void start_kokkos(int device);
void stop_kokkos();

inline constexpr int no_device = -1;
inline constexpr bool can_start_without_gpu = KOKKOS_VERSION >= 40300 && KOKKOS_VERSION < 50000;

}  // namespace aktis

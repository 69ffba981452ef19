// The one home for differences between Kokkos versions, and for each backend's launch settings.
#pragma once

#include <Kokkos_Core.hpp>

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>

#include <cctype>
#include "backends/device/cuda_teams.hpp"
#include "backends/device/warp.hpp"
#include "core/base/error.hpp"

namespace aktis {

inline std::uint64_t batch_for_cores(std::uint64_t cores) {
  return std::min<std::uint64_t>(cores, 32) << 17U;
}

inline std::uint64_t batch_within(std::uint64_t free_bytes) {
  return std::clamp<std::uint64_t>(free_bytes / 512, 1 << 16, 1 << 25);
}

/// On a CPU each thread works alone, on one photon.
template <class ExecutionSpace>
struct LaunchSettings {
  using Space = ExecutionSpace;
  using Bounds = Kokkos::LaunchBounds<>;
  static constexpr std::uint32_t lanes = 1;   ///< threads in a group
  static constexpr std::uint32_t groups = 1;  ///< in a team
  static constexpr std::uint32_t pool = 1;    ///< photons that a team has in hand
  static constexpr std::uint32_t ring = 1;    ///< the same, rounded up to a power of 2
  static constexpr std::uint32_t chunk = 64;  ///< photons that a team claims at a time
  /// Threads that must wait for a move other than a node's, while `busy` threads are at nodes.
  static constexpr std::uint32_t quorum = 1, busy = 1;
  static constexpr int node_rounds = 1;             ///< between two looks at the other moves
  static constexpr std::size_t scratch = 32 << 10;  ///< bytes that a team can count on

  static std::uint64_t batch(const Space& space) {
    return batch_for_cores(static_cast<std::uint64_t>(space.concurrency()));
  }
};

#ifdef KOKKOS_ENABLE_CUDA
/// For the GPU that Kokkos was built for.
template <>
struct LaunchSettings<Kokkos::Cuda> : CudaSettings<AKTIS_CUDA_CAPABILITY> {
  using Space = Kokkos::Cuda;
  using Bounds = Kokkos::LaunchBounds<bound_threads, bound_blocks>;

  static std::uint64_t batch(const Kokkos::Cuda& /*space*/) {
    std::size_t free = 0, total = 0;
    cudaMemGetInfo(&free, &total);
    return batch_within(free);
  }
};
#endif

/// CUDA's proportions, for a device with 64 kB of local memory, of which Kokkos keeps a word for
/// each thread. They have not been tuned.
template <class ExecutionSpace>
struct UntunedGpuSettings {
  using Space = ExecutionSpace;
  static constexpr std::uint32_t lanes = aktis::warp::width, groups = 256 / lanes;
  static constexpr std::uint32_t pool = 512, ring = 512, chunk = 256;
  static constexpr std::uint32_t quorum = lanes / 4, busy = 3 * lanes / 8;
  static constexpr int node_rounds = 3;
  static constexpr std::size_t scratch = (64 << 10) - sizeof(double) * (lanes * groups + 2);
  using Bounds = Kokkos::LaunchBounds<lanes * groups, 1>;
};

#ifdef KOKKOS_ENABLE_HIP
template <>
struct LaunchSettings<Kokkos::HIP> : UntunedGpuSettings<Kokkos::HIP> {
  static std::uint64_t batch(const Kokkos::HIP& /*space*/) {
    std::size_t free = 0, total = 0;
    return batch_within(hipMemGetInfo(&free, &total) == hipSuccess ? free : 0);
  }
};
#endif

#ifdef KOKKOS_ENABLE_SYCL
template <>
struct LaunchSettings<Kokkos::SYCL> : UntunedGpuSettings<Kokkos::SYCL> {
  /// SYCL does not say how much memory is free, so this counts on half.
  static std::uint64_t batch(const Kokkos::SYCL& space) {
    namespace info = sycl::info::device;
    const sycl::device device = space.sycl_queue().get_device();
    if (device.is_cpu()) return batch_for_cores(device.get_info<info::max_compute_units>());
    return batch_within(device.get_info<info::global_mem_size>() / 2);
  }
};
#endif

template <class Space, class... Traits>
Kokkos::RangePolicy<Space, Kokkos::IndexType<std::uint32_t>, Traits...> range_policy(
    const Space& space, std::size_t count) {
  return {space, 0, static_cast<std::uint32_t>(count)};
}

/// For kernels that call the navigator. They would take all the registers that a GPU's thread can
/// have, and leave room for too few threads.
using NavigationBounds = Kokkos::LaunchBounds<128, 4>;

/// For reductions of many words, which a GPU keeps in shared memory. The bounds leave a thread 128
/// registers, and let Kokkos choose a block as small as that memory requires.
using WideReductionBounds = Kokkos::LaunchBounds<512, 1>;

/// Host memory that a GPU copies from and to at full speed.
#ifdef KOKKOS_HAS_SHARED_HOST_PINNED_SPACE
using PinnedSpace = Kokkos::SharedHostPinnedSpace;
#else
using PinnedSpace = Kokkos::HostSpace;
#endif

// Earlier versions do not promise that several threads may start kernels at once.
#if defined(KOKKOS_ENABLE_CUDA) && KOKKOS_VERSION >= 40400
#define AKTIS_CUDA_FROM_THREADS
#endif

/// Returns work(), in which Kokkos or a GPU's driver may allocate. Kokkos reports exhausted memory
/// as a plain runtime_error, which this turns into OutOfMemory.
template <class Work>
auto allocating(const Work& work) {
  try {
    return work();
  } catch (const std::runtime_error& error) {
    const std::string message = error.what();
    const auto says = [&](const char* words) { return message.find(words) != std::string::npos; };
    if (!says("failed to allocate") && !says("out of memory")) throw;
    throw OutOfMemory(!says("Host"));
  }
}

/// A view whose values are not initialised. Throws std::bad_alloc.
template <class View>
View allocate(const std::string& label, std::size_t size) {
  return allocating(
      [&] { return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), size); });
}

/// Where a reduction of several words puts them.
using HostWords = Kokkos::View<std::uint64_t*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

/// Returns `make(space)` for the named backend's execution space. Throws InputError for one that is
/// not built.
template <class Make>
auto with_space(const std::string& backend, const Make& make) {
#ifdef KOKKOS_ENABLE_CUDA
  if (backend == "cuda") return make(Kokkos::Cuda());
#endif
#ifdef KOKKOS_ENABLE_HIP
  if (backend == "hip") return make(Kokkos::HIP());
#endif
#ifdef KOKKOS_ENABLE_SYCL
  if (backend == "sycl") return make(Kokkos::SYCL());
#endif
#ifdef KOKKOS_ENABLE_OPENMP
  if (backend == "openmp") return make(Kokkos::OpenMP());
#endif
  if (backend == "serial") return make(Kokkos::Serial());
  throw InputError("--backend", "\"" + backend + "\" is not in this build");
}

/// The name by which `with_space` finds this execution space.
template <class Space>
std::string backend_name() {
  std::string name = Space::name();
  for (char& c : name) c = static_cast<char>(std::tolower(c));
  return name;
}

/// Starts Kokkos without letting it see the program's arguments. With no `device` it leaves GPUs
/// alone where this version of Kokkos allows that; see `can_start_without_gpu`.
void start_kokkos(int device);
void stop_kokkos();

inline constexpr int no_device = -1;
inline constexpr bool can_start_without_gpu = KOKKOS_VERSION >= 40300 && KOKKOS_VERSION < 50100;

}  // namespace aktis

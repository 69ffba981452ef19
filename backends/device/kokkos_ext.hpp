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

/// The sizes of the transport kernel's teams. On a CPU, each thread works alone on one photon.
template <class ExecutionSpace>
struct LaunchSettings {
  using Space = ExecutionSpace;
  using Bounds = Kokkos::LaunchBounds<>;
  static constexpr std::uint32_t warp_size = 1;
  static constexpr std::uint32_t warps = 1;           ///< in a team
  static constexpr std::uint32_t pool_size = 1;       ///< photons that a team has in flight
  static constexpr std::uint32_t queue_capacity = 1;  ///< pool_size, rounded up to a power of 2
  static constexpr std::uint32_t claim_size = 64;     ///< photons that a team claims at a time
  /// While `busy_lanes` of a warp are at inner nodes of a BVH, any other operation of traversal
  /// waits until `quorum` lanes need it.
  static constexpr std::uint32_t quorum = 1, busy_lanes = 1;
  static constexpr int node_rounds = 1;                   ///< inner nodes visited between two votes
  static constexpr std::size_t scratch_bytes = 32 << 10;  ///< that a team can count on
  static constexpr bool is_wide = false;                  ///< see wide_team.hpp

  static std::uint64_t batch(const Space& space) {
    return batch_for_cores(static_cast<std::uint64_t>(space.concurrency()));
  }
};

#ifdef KOKKOS_ENABLE_CUDA
/// The settings for the GPU that Kokkos was built for.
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
  static constexpr std::uint32_t warp_size = aktis::warp::width, warps = 256 / warp_size;
  static constexpr std::uint32_t pool_size = 512, queue_capacity = 512, claim_size = 256;
  static constexpr std::uint32_t quorum = warp_size / 4, busy_lanes = 3 * warp_size / 8;
  static constexpr int node_rounds = 3;
  static constexpr bool is_wide = false;
  static constexpr std::size_t scratch_bytes =
      (64 << 10) - sizeof(double) * (warp_size * warps + 2);
  using Bounds = Kokkos::LaunchBounds<warp_size * warps, 1>;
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

/// Launch bounds for kernels that call the navigator. Without them, those would take all the
/// registers that a GPU's thread can have, and leave room for too few threads.
using NavigationBounds = Kokkos::LaunchBounds<128, 4>;

/// Launch bounds for reductions of many words, which a GPU keeps in shared memory. The bounds leave
/// a thread 128 registers, and let Kokkos choose a block as small as that memory requires.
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

/// Launches `teams` teams of a kernel that states its `scratch_bytes`. Tests specialise this, to
/// run teams of several warps on a CPU.
template <class Settings>
struct TeamLauncher {
  template <class Kernel>
  static void launch(const char* label, const typename Settings::Space& space, std::uint32_t teams,
                     const Kernel& kernel) {
    Kokkos::TeamPolicy<typename Settings::Space, typename Settings::Bounds> policy(
        space, teams, Settings::warp_size * Settings::warps);
    policy.set_scratch_size(0, Kokkos::PerTeam(Kernel::scratch_bytes));
    allocating([&] { Kokkos::parallel_for(label, policy, kernel); });
  }
};

/// Where a reduction of several words puts them.
using HostWords = Kokkos::View<std::uint64_t*, Kokkos::HostSpace, Kokkos::MemoryUnmanaged>;

/// Returns `make(space)` for the named backend's execution space. Throws ArgumentError for one that
/// is not built.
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
  throw ArgumentError("backend", "\"" + backend + "\" is not in this build");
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

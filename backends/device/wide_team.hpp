// One wide team on each multiprocessor, for kernels whose code outgrows a GPU's instruction cache.
// Several small teams are in different phases at one time, and evict each other's code. A wide team
// has one phase at a time, more registers for each thread, and a pool that is large enough to
// sort hits by kind, and to let them wait until there are many.
#pragma once

#include "backends/device/kokkos_ext.hpp"

namespace aktis {

/// The settings of a backend's wide teams; its usual ones if it has none.
template <class Settings>
struct WideSettings {
  using Type = Settings;
};

#ifdef KOKKOS_ENABLE_CUDA

/// They are tuned on an H100, and used on the GPUs that have its shared memory.
struct WideCudaSettings : LaunchSettings<Kokkos::Cuda> {
  static constexpr bool is_wide = true;
  static constexpr std::uint32_t warps = 16, pool_size = 1536, queue_capacity = 2048,
                                 claim_size = 1024;
  static constexpr std::size_t scratch_bytes = 227 << 10;
};

template <>
struct WideSettings<LaunchSettings<Kokkos::Cuda>> {
  using Usual = LaunchSettings<Kokkos::Cuda>;
  using Type =
      std::conditional_t<Usual::team.resident == cuda_team(90).resident, WideCudaSettings, Usual>;
};

/// As much of Kokkos's team handle as the transport kernel uses.
struct WideCudaTeam {
  std::size_t bytes;

  __device__ std::size_t scratch_bytes() const { return bytes; }
  __device__ const WideCudaTeam& team_shmem() const { return *this; }
  __device__ static void* get_shmem_aligned(std::size_t /*size*/, std::size_t /*alignment*/) {
    extern __shared__ int4 scratch[];
    return scratch;
  }
  __device__ static void team_barrier() { __syncthreads(); }
  __device__ static int team_rank() { return static_cast<int>(threadIdx.y); }
  __device__ static int team_size() { return static_cast<int>(blockDim.y); }
  __device__ static int league_rank() { return static_cast<int>(blockIdx.x); }
};

inline constexpr unsigned wide_cuda_threads = WideCudaSettings::warp_size * WideCudaSettings::warps;

template <class Kernel>
__global__ void __launch_bounds__(wide_cuda_threads, 1)
    run_wide_team(const __grid_constant__ Kernel kernel, std::size_t scratch_bytes) {
  kernel(WideCudaTeam{scratch_bytes});
}

/// Kokkos gives a team at most 48 kB of shared memory, so this launches the kernel itself. A later
/// GPU may have less than the kernel asks for, and the pool then has fewer slots.
template <>
struct TeamLauncher<WideCudaSettings> {
  template <class Kernel>
  static void launch(const char* label, const Kokkos::Cuda& space, std::uint32_t teams,
                     const Kernel& kernel) {
    const auto check = [&](cudaError_t error) {
      if (error == cudaErrorMemoryAllocation) throw OutOfMemory(true);
      if (error != cudaSuccess)
        throw std::runtime_error(std::string(label) + ": " + cudaGetErrorString(error));
    };
    const std::size_t bytes =
        std::min(Kernel::scratch_bytes, space.cuda_device_prop().sharedMemPerBlockOptin);
    check(cudaSetDevice(space.cuda_device()));
    check(cudaFuncSetAttribute(run_wide_team<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(bytes)));
    Kokkos::Profiling::pushRegion(label);
    // clang-format off
    run_wide_team<<<teams, dim3(1, wide_cuda_threads), bytes, space.cuda_stream()>>>(kernel, bytes);
    // clang-format on
    Kokkos::Profiling::popRegion();
    check(cudaGetLastError());
  }
};

#endif

}  // namespace aktis

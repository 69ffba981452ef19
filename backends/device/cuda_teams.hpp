// How the transport kernel's teams are sized for each NVIDIA GPU. It needs no CUDA, so that any
// build can test the sizes against the GPUs' limits.
#pragma once

#include <cstddef>
#include <cstdint>

namespace aktis {

struct CudaTeam {
  std::uint32_t warps;
  std::uint32_t pool;      ///< photons, in shared memory
  std::uint32_t resident;  ///< teams that share a multiprocessor
};

/// The multiprocessor's shared memory decides. `capability` is as in sm_90.
constexpr CudaTeam cuda_team(int capability) {
  switch (capability) {
    case 90:   // H100 and H200, 228 kB
    case 100:  // B200
    case 103:  // B300
    case 110:
      return {6, 384, 4};
    case 80:  // A100, 164 kB
    case 87:
      return {6, 384, 3};
    case 60:  // P100, 64 kB
    case 75:  // T4 and RTX 20
      return {4, 256, 2};
    default:  // V100, 96 kB; A40, L40S and RTX 30 to 50, 100 kB
      return {6, 384, 2};
  }
}

/// The settings that LaunchSettings describes, for one compute capability. Those of the H100 are
/// tuned, and the others keep their proportions.
template <int Capability>
struct CudaSettings {
  static constexpr CudaTeam team = cuda_team(Capability);
  static constexpr std::uint32_t warp_size = 32, warps = team.warps, pool_size = team.pool,
                                 claim_size = 256;
  static constexpr std::uint32_t queue_capacity = pool_size > 256 ? 512 : 256;
  static constexpr std::uint32_t quorum = 8, busy_lanes = 12;
  static constexpr int node_rounds = 3;
  static constexpr bool is_wide = false;
  /// CUDA gives a block 48 kB, of which Kokkos keeps a word for each thread and two more.
  static constexpr std::size_t scratch_bytes =
      (48 << 10) - sizeof(double) * (warp_size * warps + 2);

  /// The launch bounds are one block of all resident threads. That limits a thread's registers just
  /// as `resident` blocks of a team would. But Kokkos refuses to launch where fewer blocks fit than
  /// the bounds name, and a build for one GPU may run on a later one with less shared memory.
  static constexpr unsigned bound_threads = warp_size * warps * team.resident, bound_blocks = 1;
};

}  // namespace aktis

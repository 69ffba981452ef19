// The transport kernel's teams fit every NVIDIA GPU. No GPU is needed.
#include <gtest/gtest.h>

#include <algorithm>

#include "tests/unit/backends/device/device_probes.hpp"

namespace aktis::test {
namespace {

/// Of a multiprocessor, from the table of compute capabilities in the CUDA C++ Programming Guide.
struct Gpu {
  const char* name;
  int capability;
  std::size_t shared_kilobytes, threads;
};

constexpr Gpu gpus[] = {
    {"P100", 60, 64, 2048},       {"GTX 1080", 61, 96, 2048},      {"V100", 70, 96, 2048},
    {"T4, RTX 20", 75, 64, 1024}, {"A100", 80, 164, 2048},         {"A40, RTX 30", 86, 100, 1536},
    {"Orin", 87, 164, 1536},      {"L40S, RTX 40", 89, 100, 1536}, {"H100", 90, 228, 2048},
    {"B200", 100, 228, 2048},     {"B300", 103, 228, 2048},        {"RTX 50", 120, 100, 1536},
    {"GB10", 121, 100, 1536}};

// The same on all of them.
constexpr std::size_t block_shared_bytes = 48 << 10, block_threads = 1024, registers = 64 << 10;

/// Kokkos puts a double for each thread, and two more, before a team's scratch memory.
std::size_t shared_bytes(const CudaLaunch& launch) {
  return launch.scratch_bytes + sizeof(double) * (launch.team_threads + 2);
}

std::size_t teams_that_fit(const CudaLaunch& launch, const Gpu& gpu) {
  const std::size_t reserved = gpu.capability >= 80 ? 1024 : 0;
  const std::size_t allocated = (shared_bytes(launch) + reserved + 255) / 256 * 256;
  return std::min(gpu.shared_kilobytes * 1024 / allocated, gpu.threads / launch.team_threads);
}

TEST(CudaTeams, EveryBuildStartsOnEveryGpuThatCanRunItsCode) {
  for (const Gpu& target : gpus) {
    const CudaLaunch launch = cuda_launch(target.capability);
    EXPECT_LE(shared_bytes(launch), block_shared_bytes) << target.name;
    EXPECT_LE(launch.team_threads, launch.bound_threads) << target.name;
    EXPECT_LE(launch.bound_threads, block_threads) << target.name;
    for (const Gpu& gpu : gpus) {
      if (gpu.capability < target.capability) continue;
      EXPECT_GE(teams_that_fit(launch, gpu), launch.bound_blocks)
          << "built for " << target.name << ", run on " << gpu.name;
    }
  }
}

TEST(CudaTeams, EachGpuHasRegistersForJustTheTeamsThatItsSharedMemoryHolds) {
  for (const Gpu& gpu : gpus) {
    const CudaLaunch launch = cuda_launch(gpu.capability);
    const std::size_t bound = std::size_t{launch.bound_threads} * launch.bound_blocks;
    EXPECT_EQ(teams_that_fit(launch, gpu) * launch.team_threads, bound) << gpu.name;
    EXPECT_GE(registers / bound, 80) << gpu.name;
  }
}

}  // namespace
}  // namespace aktis::test

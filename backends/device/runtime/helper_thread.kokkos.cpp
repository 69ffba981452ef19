#include "backends/device/runtime/helper_thread.hpp"

#include <Kokkos_Macros.hpp>

#include <algorithm>
#include <cstring>
#include <thread>
#include <vector>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace aktis {
namespace {

/// The cores of all OpenMP's places; none if OpenMP binds no threads.
std::vector<int> cores_of_openmp() {
  std::vector<int> cores;
#ifdef KOKKOS_ENABLE_OPENMP
  for (int place = 0; place < omp_get_num_places(); ++place) {
    const std::size_t first = cores.size();
    cores.resize(first + static_cast<std::size_t>(omp_get_place_num_procs(place)));
    omp_get_place_proc_ids(place, cores.data() + first);
  }
#endif
  return cores;
}

}  // namespace

/// Errors in setting the affinity are ignored, as they cost only speed.
UnpinnedScope::UnpinnedScope() {
  const std::vector<int> cores = cores_of_openmp();
  cpu_set_t own;
  if (cores.empty() || sched_getaffinity(0, sizeof own, &own) != 0) return;
  before_ = own;
  for (const int core : cores) CPU_SET(core, &own);
  sched_setaffinity(0, sizeof own, &own);
}

UnpinnedScope::~UnpinnedScope() {
  if (before_) sched_setaffinity(0, sizeof *before_, &*before_);
}

void copy_with_threads(char* to, const char* from, std::size_t bytes) {
  const std::size_t threads = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  const std::size_t share = std::max(bytes / threads + 1, std::size_t{1} << 20U);
  std::vector<std::future<void>> others;
  for (std::size_t at = share; at < bytes; at += share) {
    others.push_back(
        in_helper_thread([=] { std::memcpy(to + at, from + at, std::min(share, bytes - at)); }));
  }
  std::memcpy(to, from, std::min(share, bytes));
}

}  // namespace aktis

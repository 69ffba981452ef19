// The threads that a GPU runs in lockstep, and their vote on what to do next. Elsewhere a thread is
// alone, and always wins.
#pragma once

#include <cstdint>

#include "core/intrinsics.hpp"

namespace aktis {

/// What a thread needs to do next.
enum class Task : std::uint32_t { node, leaf, instance, physics, retired };

/// How much each waiting thread counts towards a task's turn, by Task.
struct TaskWeights {
  std::uint32_t weight[4] = {4, 6, 6, 4};
};

/// The task with the most weight behind it; `retired` once all threads are. Every thread of the
/// group must call it. The order of tasks changes no photon's history.
AKTIS_FUNCTION Task elect(Task own, [[maybe_unused]] const TaskWeights& weights) {
#ifdef __CUDA_ARCH__
  constexpr unsigned all = 0xffffffffU;
#if __CUDA_ARCH__ >= 800
  const unsigned counts = __reduce_add_sync(all, __funnelshift_lc(0, 1, 8 * unsigned(own)));
#endif
  unsigned best = 0;
  AKTIS_UNROLL
  for (unsigned task = 0; task < 4; ++task) {
#if __CUDA_ARCH__ >= 800
    const unsigned count = counts >> 8 * task & 0xffU;
#else
    const unsigned count = __popc(__ballot_sync(all, unsigned(own) == task));
#endif
    best = max(best, count * (4 * weights.weight[task]) + task);
  }
  return best < 4 ? Task::retired : static_cast<Task>(best % 4);
#else
  return own;
#endif
}

}  // namespace aktis

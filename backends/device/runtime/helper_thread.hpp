// Threads that work beside the one that drives a device.
#pragma once

#include <sched.h>

#include <future>
#include <optional>
#include <utility>

namespace aktis {

/// With OMP_PROC_BIND set, OpenMP ties a program's first thread to one core, and new threads would
/// inherit that. While this lives, its thread may run on all of OpenMP's places.
class UnpinnedScope {
 public:
  UnpinnedScope();
  ~UnpinnedScope();
  UnpinnedScope(const UnpinnedScope&) = delete;
  UnpinnedScope& operator=(const UnpinnedScope&) = delete;

 private:
  std::optional<cpu_set_t> before_;
};

template <class Work>
auto in_helper_thread(Work work) {
  const UnpinnedScope unbound;
  return std::async(std::launch::async, std::move(work));
}

/// A memcpy in several threads, since one cannot copy as fast as a GPU's bus takes data.
void copy_with_threads(char* to, const char* from, std::size_t bytes);

}  // namespace aktis

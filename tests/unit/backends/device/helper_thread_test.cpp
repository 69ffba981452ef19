// CTest runs this with OMP_PROC_BIND set, which matters where Kokkos has OpenMP.
#include "backends/device/runtime/helper_thread.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

namespace aktis {
namespace {

int cores_of(pid_t thread) {
  cpu_set_t cores;
  EXPECT_EQ(sched_getaffinity(thread, sizeof cores, &cores), 0);
  return CPU_COUNT(&cores);
}

TEST(HelperThread, HasAllTheCoresThatTheProgramWasGiven) {
  const int own = cores_of(0);
  EXPECT_EQ(in_helper_thread([] { return cores_of(0); }).get(), cores_of(getppid()));
  EXPECT_EQ(cores_of(0), own);
}

}  // namespace
}  // namespace aktis

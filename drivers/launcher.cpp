#include <algorithm>
#include <climits>
#include <cstdlib>

#include "drivers/ranks.hpp"

namespace aktis::cli {

int launched_processes() {
  // Open MPI; MPICH and its kin; srun. SLURM_NTASKS is set in a batch script's own shell too.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) {
      return static_cast<int>(std::clamp<long>(std::strtol(value, nullptr, 10), 1, INT_MAX));
    }
  }
  return 1;
}

}  // namespace aktis::cli

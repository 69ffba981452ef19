#include <cstdlib>

#include "drivers/ranks.hpp"

namespace aktis::cli {

int launched_processes() {
  // Open MPI; MPICH and its kin; srun. SLURM_NTASKS is set in a batch script's own shell too.
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const char* value = std::getenv(name)) return std::atoi(value) > 1 ? std::atoi(value) : 1;
  }
  return 1;
}

}  // namespace aktis::cli

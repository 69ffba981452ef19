// Reads the variables that mpirun, srun and other launchers set.
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <string_view>

#include "drivers/parallel/ranks.hpp"

namespace aktis::parallel {
namespace {

std::optional<long> variable(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return {};
  return std::strtol(value, nullptr, 10);
}

/// Whether the shell of `srun --pty` started this process. The tasks of an srun within that shell
/// inherit SLURM_PTY_PORT too. The first of them leads a process group, as the shell does, but
/// only the shell leads a session.
bool is_in_interactive_step() {
  if (!variable("SLURM_PTY_PORT") || variable("SLURM_PROCID").value_or(0) > 0) return false;
  const auto task = static_cast<pid_t>(variable("SLURM_TASK_PID").value_or(0));
  const bool is_in_batch_task = task > 0 && ::getpgid(task) == task && ::getsid(task) != task;
  return task != ::getpid() && !is_in_batch_task;
}

Launch of_count(long processes) { return processes > 1 ? Launch::several : Launch::alone; }

}  // namespace

Launch launch_of_this_process() {
  // The mpirun of Open MPI and of MVAPICH; jsrun; Flux.
  for (const char* name :
       {"OMPI_COMM_WORLD_SIZE", "MV2_COMM_WORLD_SIZE", "JSM_NAMESPACE_SIZE", "FLUX_JOB_SIZE"}) {
    if (const auto count = variable(name)) return of_count(*count);
  }
  // Slurm's MPI plugins set the variables below in an interactive shell too. Only Hydra, the mpirun
  // of MPICH and Intel MPI, sets MPI_LOCALNRANKS.
  if (is_in_interactive_step() && !variable("MPI_LOCALNRANKS")) return Launch::alone;
  // SLURM_NTASKS would not do: it is set in a batch script's own shell.
  for (const char* name : {"PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const auto count = variable(name)) return of_count(*count);
  }
  // A parent that started Open MPI without a launcher, as mpi4py does, hands down its PMIX_RANK.
  const char* const mode = std::getenv("OMPI_MCA_ess");
  if (mode != nullptr && std::string_view(mode) == "singleton") return Launch::alone;
  // HPE's PALS; Cray's aprun; any other launcher with PMIx or PMI.
  if (variable("PALS_LOCAL_SIZE").value_or(1) > 1) return Launch::several;
  for (const char* name : {"PALS_RANKID", "ALPS_APP_PE", "PMIX_RANK", "PMI_RANK", "PMI_ID"}) {
    if (const auto rank = variable(name)) return *rank > 0 ? Launch::several : Launch::uncounted;
  }
  return Launch::alone;
}

}  // namespace aktis::parallel

// Launchers, as their environment variables show them.
#include "tests/support/components.hpp"
#include "tests/support/program/program.hpp"

namespace aktis::test {
namespace {

class Launchers : public ProgramTest {
 protected:
  Launchers() {
    folder.write("c.json", R"({
      "materials": {"air": {"refractive_index": 1}}, "geometry": {"world": "air", "items": []},
      "sources": [{"type": "point", "photons": 10, "wavelength": 400}]})");
  }

  /// Open MPI's settings keep a lone process off the network; other libraries ignore them.
  static std::string run_with(const std::string& variables) {
    return "env OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self " + variables +
           " aktis run c.json -o out.h5";
  }

  const std::string interactive = "SLURM_STEP_NUM_TASKS=4 SLURM_PTY_PORT=4000 SLURM_PROCID=0 ";
  const std::string refusal = "several processes were started.*--alone";
};

TEST_F(Launchers, RanksThatCannotReachEachOtherAreRefused) {
  for (const char* variables :
       {"PALS_RANKID=3", "PALS_RANKID=0 PALS_LOCAL_SIZE=4", "ALPS_APP_PE=1", "PMI_SIZE=2",
        "PMI_RANK=1", "MV2_COMM_WORLD_SIZE=2", "SLURM_STEP_NUM_TASKS=2"}) {
    expect_error(run_with(variables), 2, refusal);
  }
  EXPECT_THAT(folder.names(), testing::ElementsAre("c.json"));
}

TEST_F(Launchers, RanksMayHaveShardsOrJobsOfTheirOwn) {
  EXPECT_EQ(result(run_with("PALS_RANKID=3") + "3 --shard 1/2")["photons"], 5);
  EXPECT_EQ(result(run_with("PALS_RANKID=3") + " --alone")["photons"], 10);
}

TEST_F(Launchers, ALoneProcessDoesTheJob) {
  for (const std::string& variables :
       {interactive, interactive + "SLURM_TASK_PID=$$ PMI_SIZE=4 PMI_RANK=0 PALS_RANKID=0",
        std::string("PALS_RANKID=0 PALS_LOCAL_SIZE=1"), std::string("SLURM_NTASKS=4")}) {
    const Finished finished = shell(run_with(variables) + " && true");
    EXPECT_EQ(finished.status, 0) << variables << '\n' << finished.err;
  }
}

TEST_F(Launchers, AnInteractiveShellMayLaunchRanks) {
  expect_error(run_with(interactive + "SLURM_PROCID=1"), 2, refusal);
  expect_error("exec " + run_with(interactive + "SLURM_TASK_PID=$$"), 2, refusal);
  expect_error(run_with(interactive + "PMI_SIZE=2 MPI_LOCALNRANKS=2"), 2, refusal);
  // A task that is a script, in a process group of its own.
  folder.write("task.sh", run_with(interactive + "SLURM_TASK_PID=$$") + " && true");
  expect_error("bash -c 'set -m; sh task.sh & wait $!'", 2, refusal);
}

TEST_F(Launchers, RanksOfPalsShareTheJob) {
  SKIP_UNLESS(has_mpi);
  folder.write("rank.sh",
               "export PALS_RANKID=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}\n"
               "unset OMPI_COMM_WORLD_SIZE PMI_SIZE\n"
               "eval exec aktis run c.json \"$1\" \"$2\"");
  EXPECT_EQ(result(on_ranks(2) + "sh rank.sh '-o out.h5'")["photons"], 10);
  const std::string own_shard = "sh rank.sh '--shard $PALS_RANKID/2 -o part$PALS_RANKID.h5'";
  ASSERT_EQ(shell(on_ranks(2) + own_shard).status, 0);
  EXPECT_EQ(result("aktis merge part0.h5 part1.h5 -o out.h5")["photons"], 10);
}

}  // namespace
}  // namespace aktis::test

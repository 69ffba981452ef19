// Shards, ranks and checkpoints give the results of one unbroken run.
#include <algorithm>
#include <chrono>
#include <csignal>
#include <random>
#include <thread>

#include "drivers/cli/command.hpp"
#include "tests/support/components.hpp"
#include "tests/support/program/program.hpp"

namespace aktis::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::ElementsAre;

/// Few events of many photons, so that chunks cut through them, and a threshold that only the sum
/// of a channel's photoelectrons can reach. Some photons reach the step limit.
constexpr const char* tank_config = R"({
  "materials": {"water": {"refractive_index": 1.33, "absorption_length": "water.csv",
                          "rayleigh_length": 400}},
  "surfaces": {"cathode": {"detect": 0.5, "absorb": 0.5}, "wall": {"diffuse": 0.5, "absorb": 0.5}},
  "parts": {"tile": [{"name": "tile", "shape": {"type": "box", "size": [30, 30, 2]},
                      "inside": "water", "surface": "cathode"}]},
  "geometry": {"world": "water", "items": [
    {"name": "tank", "shape": {"type": "sphere", "radius": 200}, "inside": "water", "surface": "wall"},
    {"part": "tile", "layout": {"type": "sphere", "radius": 180, "count": 70}}]},
  "sources": [{"type": "point", "photons": 2000, "wavelength": {"uniform": [350, 500]}}],
  "readout": {"dark_window": [-50, 50], "sensors": {"tile": {
    "efficiency": 0.9, "transit_time": {"mean": 20, "stddev": 2},
    "charge": {"mean": 1, "stddev": 0.4}, "threshold": 2.5, "dark_rate": 2e6}}},
  "run": {"events": 3, "seed": 9, "max_steps": 9, "batch": 500}
})";

const std::string all_rows =
    R"( --set '/output/save=["hits", "tracks", "photoelectrons", "signals"]')";

/// Without what tells how the work was done.
json results_in(json summary) {
  for (const char* key : {"seconds", "backend", "device"}) summary.erase(key);
  return summary;
}

class Parallel : public ProgramTest {
 protected:
  Parallel() {
    folder.write("c.json", tank_config);
    folder.write("water.csv", "300,900\n600,1500\n");
  }

  void expect_same_files(const std::string& name, const std::string& reference) const {
    const StoredFile file = read_hdf5(folder / name), expected = read_hdf5(folder / reference);
    EXPECT_EQ(file.size(), expected.size());
    for (const auto& [path, stored] : expected) {
      ASSERT_EQ(file.count(path), 1U) << path;
      EXPECT_EQ(file.at(path).type, stored.type) << path;
      EXPECT_TRUE(file.at(path).numbers == stored.numbers) << path;
      if (path == "summary") {
        EXPECT_EQ(results_in(json::parse(file.at(path).texts.at(0))),
                  results_in(json::parse(stored.texts.at(0))));
      } else {
        EXPECT_EQ(file.at(path).texts, stored.texts) << path;
      }
    }
  }

  /// Returns their names, the last first.
  std::string make_shards(const std::string& run, int count) const {
    std::string names;
    for (int k = 0; k < count; ++k) {
      const std::string shard = std::to_string(k) + "/" + std::to_string(count);
      const std::string name = " s" + std::to_string(k) + ".h5";
      EXPECT_EQ(result((run + " --shard ").append(shard).append(" -o").append(name))["shard"],
                shard);
      names.insert(0, name);
    }
    return names;
  }

  void expect_shards_to_merge(const std::string& run, int count) const {
    SCOPED_TRACE(run + " in " + std::to_string(count));
    const json single = result(run + " -o single.h5");
    const json merged = result("aktis merge -o merged.h5" + make_shards(run, count));
    EXPECT_EQ(results_in(merged), results_in(single));
    expect_same_files("merged.h5", "single.h5");
  }

  std::size_t chunks() const {
    std::error_code error;
    return std::count_if(fs::directory_iterator(folder / "out.h5.checkpoint", error), {},
                         [](const auto& entry) { return entry.path().extension() == ".piece"; });
  }

  /// Sends the signal `microseconds` after the job has finished another chunk.
  void interrupt(const std::string& line, int signal, std::uint64_t microseconds) const {
    const std::size_t before = chunks();
    ShellProcess process(folder, "exec " + line);
    for (int i = 0; i < 60'000 && chunks() <= before && !fs::exists(folder / "out.h5"); ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    std::this_thread::sleep_for(std::chrono::microseconds(microseconds));
    process.send(signal);
    process.wait();
  }
};

TEST_F(Parallel, ShardsMergeIntoTheSingleRun) {
  const json single = result("aktis run c.json");
  ASSERT_GT(single["readout"]["dark_counts"], 10);
  ASSERT_GT(single["readout"]["signals"], 50);
  ASSERT_GT(single["fates"]["step_limit"], 0);
  for (const int count : {1, 3, 7}) expect_shards_to_merge("aktis run c.json" + all_rows, count);
}

TEST_F(Parallel, ShardsMayBeEmptyOrHoldOnlyTheEndOfAnEvent) {
  expect_shards_to_merge(
      "aktis run c.json --set /sources/0/photons=2 --set /run/events=2"
      " --set /readout/sensors/tile/threshold=0.5",
      8);
  expect_shards_to_merge("aktis run c.json --set /sources=[] --set /run/events=500", 3);
}

TEST_F(Parallel, WeightedShardsMergeExactly) {
  json config = json::parse(tank_config);
  config.erase("readout");
  config["run"]["weighted"] = true;
  folder.write("c.json", config.dump());
  const json summary = result("aktis run c.json");
  EXPECT_LT(summary["detected_weight"]["sum"], summary["fates"]["detected"]);
  expect_shards_to_merge("aktis run c.json", 4);
}

TEST_F(Parallel, MergeNamesWhatIsMissingRepeatedOrMismatched) {
  make_shards("aktis run c.json", 4);
  result("aktis run c.json -o whole.h5");
  result("aktis run c.json -o seed.h5 --shard 3/4 --set /run/seed=10");
  result("aktis run c.json -o fifth.h5 --shard 3/5");
  result(
      "aktis run c.json -o batch.h5 --shard 3/4 --set /run/batch=77 --set /sources/0/photons=2e3");
  folder.write("copy.h5", folder.read("s1.h5"));
  folder.write("cut.h5", folder.read("s3.h5").substr(0, 20'000));
  expect_error("aktis run c.json --shard 0/4 -o s1.h5", 2, "s1.h5: it holds shard 1/4");
  folder.write("water.csv", "300,900\n600,1501\n");
  result("aktis run c.json -o table.h5 --shard 3/4");

  const std::string merge = "aktis merge -o out.h5 s0.h5 s1.h5 s2.h5 ";
  expect_error("aktis merge -o out.h5 s2.h5 s0.h5", 2, "shards 1/4, 3/4 are missing");
  expect_error(merge + "s3.h5 copy.h5", 2, "copy.h5: shard 1/4 is repeated: s1.h5");
  expect_error(merge + "seed.h5", 2, "seed.h5: .* match s0.h5: .*/run/seed is 10, not 9");
  expect_error(merge + "fifth.h5", 2, "fifth.h5: .* shard 3/5");
  expect_error(merge + "table.h5", 2, "table.h5: .* other contents");
  expect_error(merge + "whole.h5", 2, "whole.h5: it is not a shard");
  expect_error(merge + "cut.h5", 2, "cut.h5: .* cut short");
  expect_error(merge + "c.json", 2, "c.json: it is not an HDF5 file");
  expect_error("aktis merge s0.h5 s1.h5 s2.h5 s3.h5 -o s0.h5", 2, "would replace s0.h5");
  expect_error("aktis merge s0.h5", 2, "-o FILE");
  expect_error("aktis merge -o out.h5", 2, "no FILE was named");
  expect_error(merge + "--set /run/seed=1", 2, "unknown option");
  EXPECT_FALSE(fs::exists(folder / "out.h5"));
  result(merge + "batch.h5");
  expect_same_files("out.h5", "whole.h5");
}

TEST_F(Parallel, MergesTheSampleOfAShard) {
  const std::string sample = AKTIS_SOURCE_DIR "/tests/data/shard_format_1.h5";
  const json stored = json::parse(read_hdf5(sample).at("summary").texts.at(0));
  const json merged = result("aktis merge -o out.h5 " + cli::shell_quoted(sample));
  for (const char* key : {"digest", "fates", "detected_time", "readout"}) {
    EXPECT_EQ(merged[key], stored[key]) << key;
  }
}

TEST_F(Parallel, RefusesBadOptions) {
  for (const std::string shard : {"4/4", "1", "1/", "/2", "0/0", "1/2x", "a/2", "0/99999999999"}) {
    expect_error("aktis run c.json --shard " + shard, 2, "--shard: expected K/N");
  }
  expect_error("aktis run c.json -o out.h5 --checkpoint soon", 2, "--checkpoint: expected seconds");
  expect_error("aktis run c.json --resume", 2, "--resume: .* give -o");
}

TEST_F(Parallel, ResumesAfterKillsAtRandomMoments) {
  const std::string run = "aktis run c.json --set /sources/0/photons=3e4";
  const json single = result(run + " -o single.h5");
  const std::string line = run + " -o out.h5 --checkpoint 0.004 --resume";
  std::mt19937_64 random(2);
  int kills = 0;
  for (; kills < 12 && !fs::exists(folder / "out.h5"); ++kills) {
    interrupt(line, kills % 3 == 2 ? SIGTERM : SIGKILL, random() % 15'000);
  }
  EXPECT_GT(kills, 1);
  EXPECT_EQ(results_in(result(line)), results_in(single));
  expect_same_files("out.h5", "single.h5");
  EXPECT_THAT(folder.names(), ElementsAre("c.json", "out.h5", "single.h5", "water.csv"));
}

TEST_F(Parallel, ACheckpointServesOnlyItsOwnJob) {
  const std::string line = "aktis run c.json --set /run/events=1e6 -o out.h5 --checkpoint 0.001";
  interrupt(line, SIGTERM, 0);
  const std::size_t before = chunks();
  ASSERT_GT(before, 0U);
  expect_error(line, 2, "out.h5.checkpoint: .* give --resume");
  expect_error(line + " --resume --set /run/seed=1", 2, "another job: .*/run/seed is 9, not 1");
  expect_error(line + " --resume --shard 0/2", 2, "of the whole job, not of shard 0/2");
  expect_error("aktis merge -o m.h5 out.h5.checkpoint/*.piece", 2, "finish its job with --resume");
  EXPECT_EQ(chunks(), before);
}

TEST_F(Parallel, AShardResumesAndThenMerges) {
  const std::string run = "aktis run c.json --set /sources/0/photons=2e4";
  result(run + " -o single.h5");
  make_shards(run, 2);
  const std::string line = run + " --shard 1/2 -o out.h5 --checkpoint 0.002";
  interrupt(line, SIGKILL, 3000);
  result(line + " --resume");
  result("aktis merge s0.h5 out.h5 -o merged.h5");
  expect_same_files("merged.h5", "single.h5");
}

TEST_F(Parallel, AnyNumberOfRanksGivesTheSingleRun) {
  SKIP_UNLESS(has_mpi);
  const std::string run = "aktis run c.json" + all_rows;
  const json single = result(run + " -o single.h5");
  for (const int count : {1, 2, 3}) {
    EXPECT_EQ(results_in(result(on_ranks(count) + run + " -o out.h5")), results_in(single));
    expect_same_files("out.h5", "single.h5");
  }
  EXPECT_EQ(results_in(result(on_ranks(3) + run)), results_in(single));
  EXPECT_THAT(folder.names(), ElementsAre("c.json", "out.h5", "single.h5", "water.csv"));
}

TEST_F(Parallel, RanksMayOutnumberThePhotons) {
  SKIP_UNLESS(has_mpi);
  const std::string run = "aktis run c.json --set /sources=[] --set /run/events=1";
  EXPECT_EQ(results_in(result(on_ranks(3) + run + " -o out.h5")), results_in(result(run)));
}

TEST_F(Parallel, OtherRanksFinishACheckpoint) {
  SKIP_UNLESS(has_mpi);
  const std::string run = "aktis run c.json --set /sources/0/photons=3e4";
  result(run + " -o single.h5");
  const std::string line = run + " -o out.h5 --checkpoint 0.004 --resume";
  interrupt(line, SIGKILL, 2000);
  result(on_ranks(3) + line);
  expect_same_files("out.h5", "single.h5");
}

TEST_F(Parallel, AnErrorOnOneRankEndsAll) {
  SKIP_UNLESS(has_mpi);
  const std::string run = "aktis run c.json --set /run/events=1e9 -o out.h5";
  expect_error(on_ranks(1) + run + " : -n 1 " + run + " --device 99", 2, "rank 1: --device");
  expect_error(on_ranks(1) + run + " --resume : -n 1 " + run + " --set /run/seed=3", 2,
               "rank 1: all ranks must have the same job.*/run/seed is 3, not 9");
  EXPECT_FALSE(fs::exists(folder / "out.h5"));
}

TEST_F(Parallel, SeveralProcessesWithoutMpiNeedShards) {
  SKIP_UNLESS(!has_mpi);
  const std::string line = "SLURM_STEP_NUM_TASKS=2 aktis run c.json";
  expect_error(line, 2, "AKTIS_ENABLE_MPI");
  EXPECT_EQ(result(line + " --shard 1/2")["shard"], "1/2");
}

}  // namespace
}  // namespace aktis::test

// No output is blended with another job's, merged from damaged files, or replaced by another kind.
#include <chrono>
#include <csignal>
#include <thread>

#include "tests/support/program/program.hpp"

namespace aktis::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

class Outputs : public ProgramTest {
 protected:
  Outputs() {
    folder.write("c.json", R"({
      "materials": {"oil": {"refractive_index": 1.5}}, "surfaces": {"sensor": {"detect": 1}},
      "geometry": {"world": "oil", "items": [
        {"shape": {"type": "sphere", "radius": 50}, "inside": "oil", "surface": "sensor"}]},
      "sources": [{"type": "point", "photons": 3000, "wavelength": 420}],
      "map": {"lower": [-5, -5, -5], "upper": [5, 5, 5], "voxels": [2, 1, 1], "photons": 10,
              "wavelength": 420},
      "run": {"batch": 500}})");
  }

  template <class Condition>
  static void wait_until(const Condition& holds) {
    for (int i = 0; i < 60'000 && !holds(); ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    ASSERT_TRUE(holds());
  }

  std::vector<fs::path> chunks() const {
    std::vector<fs::path> found;
    std::error_code error;
    for (const auto& entry : fs::directory_iterator(folder / "out.h5.checkpoint", error)) {
      if (entry.path().extension() == ".piece") found.push_back(entry.path());
    }
    std::sort(found.begin(), found.end());
    return found;
  }

  /// Zeroes the start of the wavelengths of the hits.
  void damage_hits(const std::string& name) const {
    const std::vector<float> wavelengths(20, 420);
    const std::string run(reinterpret_cast<const char*>(wavelengths.data()), 80);
    std::string bytes = folder.read(name);
    folder.write(name, bytes.replace(bytes.find(run), run.size(), run.size(), '\0'));
  }

  const std::string endless = "aktis run c.json --set /run/events=1e9 -o out.h5 ";
  const std::string in_chunks = "aktis run c.json --set /run/events=30 -o out.h5 --checkpoint 1e-9";
};

TEST_F(Outputs, ASecondJobIsRefusedUntilTheFirstIsKilled) {
  result("aktis run c.json --shard 0/1 -o shard.h5");
  ShellProcess first(folder, "exec " + endless + "--set /output/save=[]");
  wait_until([&] { return folder.names().size() == 4; });
  first.send(SIGSTOP);
  const std::vector<std::string> before = folder.names();
  for (const std::string line : {"run c.json", "run c.json --resume", "run c.json --shard 1/2",
                                 "map c.json", "merge shard.h5", "report shard.h5"}) {
    expect_error("aktis " + line + " -o out.h5", 2, "out.h5: .*another job is writing it: process");
  }
  EXPECT_EQ(folder.names(), before);
  first.send(SIGKILL);
  first.wait();
  EXPECT_EQ(result("aktis run c.json -o out.h5")["fates"]["detected"], 3000);
  EXPECT_THAT(folder.names(), ElementsAre("c.json", "out.h5", "shard.h5"));
}

TEST_F(Outputs, AChunkOfAnotherJobIsNotJoined) {
  ShellProcess other(folder, "exec " + in_chunks + " --set /run/seed=5");
  wait_until([&] { return !chunks().empty(); });
  other.send(SIGKILL);
  other.wait();
  fs::rename(chunks().front(), folder / "foreign");
  fs::remove_all(folder / "out.h5.checkpoint");

  ShellProcess job(folder, "exec " + in_chunks);
  wait_until([&] { return !chunks().empty(); });
  job.send(SIGSTOP);
  fs::rename(folder / "foreign", chunks().front());
  job.send(SIGCONT);
  const Finished finished = job.wait();
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, testing::ContainsRegex("piece: .*another job: .*/run/seed is 5"));
  EXPECT_FALSE(fs::exists(folder / "out.h5"));
}

TEST_F(Outputs, ADamagedChunkIsNamedAndCanBeDoneAgain) {
  ShellProcess job(folder, "exec " + in_chunks);
  wait_until([&] { return !chunks().empty(); });
  job.send(SIGKILL);
  job.wait();
  const fs::path chunk = chunks().front();
  damage_hits(chunk);
  const std::string resume = "aktis run c.json --set /run/events=30 -o out.h5 --resume";
  expect_error(resume, 2, chunk.filename().string() + ": it is damaged.*Delete that file");
  fs::remove(chunk);
  EXPECT_EQ(result(resume)["fates"]["detected"], 90'000);
}

TEST_F(Outputs, ADamagedShardIsNotMerged) {
  result("aktis run c.json --shard 0/2 -o a.h5");
  result("aktis run c.json --shard 1/2 -o b.h5");
  std::string bytes = folder.read("b.h5");
  damage_hits("b.h5");
  expect_error("aktis merge a.h5 b.h5 -o out.h5", 2, "b.h5: it is damaged: hits/wavelength");
  expect_error("aktis report b.h5 -o out.html", 2, "b.h5: it is damaged: hits/wavelength");
  folder.write("b.h5", bytes.replace(bytes.find("\"digest\""), 1, "'"));
  expect_error("aktis merge a.h5 b.h5 -o out.h5", 2, "b.h5: it is damaged: summary");
  EXPECT_THAT(folder.names(), ElementsAre("a.h5", "b.h5", "c.json"));
}

TEST_F(Outputs, ReplaceOnlyTheirOwnKind) {
  result("aktis run c.json -o input.h5");
  result("aktis map c.json -o input_map.h5");
  const std::map<std::string, std::string> commands = {{"run", "run c.json"},
                                                       {"shard", "run c.json --shard 0/2"},
                                                       {"map", "map c.json"},
                                                       {"map_shard", "map c.json --shard 0/2"},
                                                       {"export", "export input_map.h5"},
                                                       {"converted", "convert c.json"},
                                                       {"page", "report input.h5"}};
  const auto line = [](const std::string& command, const std::string& output) {
    return "aktis " + command + " -o " + output;
  };
  for (const auto& [name, command] : commands) result(line(command, name));
  for (const auto& [name, own] : commands) {
    const std::string before = folder.read(name);
    for (const auto& [other, command] : commands) {
      if (other != name) expect_error(line(command, name), 2, "would replace");
    }
    EXPECT_EQ(folder.read(name), before);
    result(line(own, name));
  }
  expect_error("aktis run c.json --set /run/events=1e9 -o map", 2,
               "replace a light map by the output of a run");
  expect_error("aktis report input.h5 -o c.json", 2, "replace a config by an HTML page");

  folder.write("run", folder.read("run").substr(0, 3000));
  expect_error("aktis report input.h5 -o run", 2, "replace an HDF5 file by an HTML page");
  result("aktis run c.json -o run");
}

}  // namespace
}  // namespace aktis::test

// The program, end to end.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <csignal>
#include <thread>

#include "io/results/version.hpp"
#include "tests/support/program/program.hpp"

namespace aktis::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

/// A beam along z meets a sensor after 1000 mm of water, one absorption length.
constexpr const char* beam_config = R"({
  "format": 1,
  "materials": {"water": {"refractive_index": 1.5, "absorption_length": 1000}},
  "surfaces": {"cathode": {"detect": 1}, "mirror": {"specular": 1}},
  "geometry": {"world": "water", "items": [
    {"name": "sensor", "shape": {"type": "box", "size": [50, 50, 20]}, "inside": "water",
     "surface": "cathode", "position": [3, 4, 1010]}]},
  "sources": [{"type": "beam", "photons": 2000, "position": [0, 0, 0], "direction": [0, 0, 1],
               "wavelength": 400}],
  "run": {"events": 3, "seed": 5}
})";
constexpr double flight_time = 1000 * 1.5 / 299.792458;

class Program : public ProgramTest {
 protected:
  Program() { folder.write("c.json", beam_config); }

  void wait_for_files(std::size_t count) const {
    for (int i = 0; i < 60'000 && folder.names().size() < count; ++i) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    ASSERT_EQ(folder.names().size(), count);
  }
};

TEST_F(Program, RunFollowsBeerLambert) {
  const json summary = result("aktis run c.json");
  const double p = std::exp(-1);
  const double detected = summary["fates"]["detected"];
  EXPECT_EQ(summary["photons"], 6000);
  EXPECT_NEAR(detected, 6000 * p, 5 * std::sqrt(6000 * p * (1 - p)));
  EXPECT_EQ(summary["fates"]["bulk_absorbed"], 6000 - detected);
  EXPECT_EQ(summary["detected_by_solid"]["sensor"], detected);
  EXPECT_NEAR(summary["detected_time"]["mean"], flight_time, 1e-4);
  EXPECT_THAT(folder.names(), ElementsAre("c.json"));

  const Finished plain = shell("aktis run c.json");
  EXPECT_THAT(plain.out, AllOf(HasSubstr("6,000 photons in 3 events"),
                               HasSubstr(summary["digest"].get<std::string>())));
  EXPECT_EQ(plain.err, "");
}

TEST_F(Program, RunWritesWhatItSummarises) {
  const json summary = result("aktis run c.json -o out.h5");
  const StoredFile file = read_hdf5(folder / "out.h5");
  EXPECT_EQ(file.at("hits/time").numbers.size(), summary["fates"]["detected"]);
  EXPECT_THAT(file.at("hits/time").numbers, Each(DoubleNear(flight_time, 1e-4)));
  const std::vector<double>& events = file.at("hits/event").numbers;
  EXPECT_TRUE(std::is_sorted(events.begin(), events.end()));
  EXPECT_EQ(events.back(), 2);
  EXPECT_THAT(file.at("channels/position").numbers, ElementsAre(3, 4, 1010));
  EXPECT_THAT(file.at("@seed").numbers, ElementsAre(5));
  EXPECT_EQ(json::parse(file.at("summary").texts.at(0))["digest"], summary["digest"]);

  folder.write("resolved.json", file.at("config").texts.at(0));
  EXPECT_EQ(result("aktis run resolved.json")["digest"], summary["digest"]);
  EXPECT_EQ(result("aktis run c.json -o /dev/null")["digest"], summary["digest"]);
}

TEST_F(Program, FilesDoNotDependOnTheBatchSize) {
  const std::string run = R"(aktis run c.json --set '/output={"save":["hits","tracks"]}')";
  result(run + " -o a.h5");
  result(run + " -o b.h5 --set /run/batch=777 --backend serial");
  const StoredFile b = read_hdf5(folder / "b.h5");
  for (const auto& [path, stored] : read_hdf5(folder / "a.h5")) {
    EXPECT_EQ(stored.numbers, b.at(path).numbers) << path;
  }
  EXPECT_EQ(b.at("photons/final/time").numbers.size(), 6000U);
  EXPECT_EQ(b.at("tracks/indptr").numbers.back(), b.at("tracks/time").numbers.size());
}

TEST_F(Program, WritesTheReadoutAndTheUsersIds) {
  folder.write("ids.csv", "Cable map\ncrate;ID\n3;9007199254740992.0\n");
  const std::string rest = R"( c.json --set '/channel_ids="ids.csv"')"
                           R"( --set '/readout/sensors/sensor={"transit_time": 7, "charge": 0.5}')";
  const json summary = result("aktis run -o out.h5" + rest);
  EXPECT_EQ(summary["digest"], result("aktis run c.json")["digest"]);
  EXPECT_EQ(summary["readout"]["photoelectrons"], summary["fates"]["detected"]);
  const StoredFile file = read_hdf5(folder / "out.h5");
  EXPECT_THAT(file.at("channels/id").numbers, ElementsAre(0x1p53));
  EXPECT_THAT(file.at("channels/hits").numbers,
              ElementsAre(summary["fates"]["detected"].get<double>()));
  EXPECT_EQ(file.at("photoelectrons/photon").numbers, file.at("hits/photon").numbers);
  EXPECT_THAT(file.at("signals/event").numbers, ElementsAre(0, 1, 2));
  EXPECT_THAT(file.at("signals/time").numbers, Each(DoubleNear(flight_time + 7, 1e-4)));
  EXPECT_EQ(2 * file.at("signals/charge").numbers[1], file.at("signals/count").numbers[1]);
  EXPECT_EQ(result("aktis validate" + rest)["equal_readout"], true);
  for (const std::string command : {"aktis run", "aktis check"}) {
    expect_error(command + " c.json --set /channel_ids=[1,2]", 2, "2 ids, .* has 1 channel");
    expect_error(command + " c.json --set /readout/sensors/pmt={}", 2, "/pmt.*are \"sensor\"");
  }
}

TEST_F(Program, EventsMayDifferInSizeAndHitsKeepTheirTracks) {
  folder.write("p.csv",
               "event,track,x,y,z,dir_x,dir_y,dir_z,wavelength\n0,5,0,0,1000,0,0,1,400\n"
               "2,6,0,0,1000,0,0,-1,400\n2,7,0,0,999.999,0,0,1,400\n");
  const std::string rest =
      R"( c.json --set '/sources=[{"type": "photons", "file": "p.csv"}]' --set /readout={})"
      R"( --set '/output/save=["hits", "photons", "signals"]' --set /geometry/items/0/position/2=1010.0005)";
  for (const char* k : {"0", "1", "2"})
    result(std::string("aktis run --shard ") + k + "/3 -o s" + k + rest);
  result("aktis merge s0 s1 s2 -o out.h5");
  const StoredFile file = read_hdf5(folder / "out.h5");
  EXPECT_THAT(file.at("hits/track").numbers, ElementsAre(5, 7));
  EXPECT_THAT(file.at("photons/event").numbers, ElementsAre(0, 2, 2));
  EXPECT_THAT(file.at("photons/photon").numbers, ElementsAre(0, 0, 1));
  EXPECT_THAT(file.at("signals/event").numbers, ElementsAre(0, 2));
  EXPECT_EQ(result("aktis trace --event 2 --photon 1" + rest)["fate"], "detected");
  expect_error("aktis trace --event 1" + rest, 2, "event 1 has no photons");
  EXPECT_EQ(result("aktis validate" + rest)["equal_photons"], 3);
}

TEST_F(Program, CountsSecondariesAndSaysThatTheyHaveNoStates) {
  const std::string rest =
      R"( c.json --set '/materials/water/reemission=[{"absorption_length": {"wavelength": [420, 430],)"
      R"( "value": [100, 1e9]}, "probability": 1, "mean_photons": 20,)"
      R"( "spectrum": {"wavelength": [450, 460], "value": [1, 1]}}]' --set /sources/0/photons=100)";
  const json summary = result(R"(aktis run -o out.h5 --set '/output/save=["photons"]')" + rest);
  std::uint64_t fates = 0;
  for (const json& count : summary["fates"]) fates += count.get<std::uint64_t>();
  EXPECT_GT(summary["secondaries"], 3000);
  EXPECT_EQ(fates - 300, summary["secondaries"]);
  EXPECT_THAT(summary["warnings"].back(), HasSubstr("primary photons only"));
  EXPECT_EQ(read_hdf5(folder / "out.h5").at("photons/event").numbers.size(), 300U);
  EXPECT_EQ(result("aktis validate" + rest)["equal"], true);
  EXPECT_THAT(shell("for n in 0 1 2 3 4; do aktis trace --photon $n" + rest + "; done").err,
              HasSubstr("only its own steps"));
}

TEST_F(Program, MemoryDoesNotGrowWithTheRun) {
  const std::string run = "exec aktis run c.json -o out.h5 --set /run/batch=2e4 --set /run/events=";
  const Finished small = shell(run + "150");
  const Finished large = shell(run + "900");  // 33 MB more of hits
  ASSERT_EQ(small.status + large.status, 0);
  EXPECT_LT(large.peak_kilobytes - small.peak_kilobytes, 8000);
}

TEST_F(Program, TraceReplaysAPhotonOfTheRun) {
  result("aktis run c.json -o out.h5");
  const StoredFile file = read_hdf5(folder / "out.h5");
  const auto photon = static_cast<int>(file.at("hits/photon").numbers.back());
  const std::string line = "aktis trace c.json --event 2 --photon " + std::to_string(photon);
  const json trace = result(line);
  EXPECT_EQ(trace["fate"], "detected");
  EXPECT_EQ(trace["track"][0]["process"], "emitted");
  EXPECT_EQ(trace["track"][0]["material"], "water");
  EXPECT_TRUE(trace["track"][0]["solid"].is_null());
  EXPECT_EQ(trace["track"][1]["solid"]["name"], "sensor");
  EXPECT_EQ(trace["track"][1]["time"], file.at("hits/time").numbers.back());
  EXPECT_THAT(shell(line).out, ContainsRegex("1 +detected .* 1000.0000 .* sensor #0"));
}

/// The command on the last line of a warning.
std::string suggestion(const std::string& warning) {
  return warning.substr(warning.rfind('\n') + 1);
}

TEST_F(Program, TheStepLimitBringsACommandThatShowsIt) {
  folder.write("it's mine.json", beam_config);
  const std::string line = R"(aktis run "it's mine.json" --set /run/max_steps=3)"
                           R"( --set '/geometry/items/0/surface="mirror"')"
                           R"( --set '/sources/0/position=[0, 0, 1010]')";
  const json summary = result(line);
  ASSERT_GT(summary["fates"]["step_limit"], 0);
  const std::string warning = summary["warnings"].back();
  EXPECT_THAT(warning, HasSubstr("Raise /run/max_steps"));
  EXPECT_THAT(shell(line).err, HasSubstr(warning));
  EXPECT_EQ(result(suggestion(warning))["fate"], "step_limit");
}

TEST_F(Program, LostPhotonsBringACommandThatShowsOne) {
  // The beam meets a sheet that expects oil on that side.
  const json summary =
      result(R"(aktis run c.json --set '/materials/oil={"refractive_index": 1.4}')"
             R"( --set '/geometry/items/0/outside="oil"' --set '/geometry/items/0/inside="oil"')"
             " --set /run/max_lost_fraction=1");
  ASSERT_GT(summary["fates"]["lost"], 0);
  EXPECT_EQ(result(suggestion(summary["warnings"].back()))["fate"], "lost");
}

TEST_F(Program, AddsItsAdviceToAWarningOnlyOnStandardError) {
  const Finished finished = shell("aktis validate c.json --backend serial --json");
  EXPECT_THAT(finished.err, ContainsRegex("no other backend.*\n  `aktis info` lists"));
  const json validation = json::parse(finished.out), &warning = validation["diagnostics"].at(0);
  EXPECT_EQ(warning["code"], "serial-only");
  EXPECT_EQ(warning["message"], validation["warnings"].at(0));
  EXPECT_THAT(finished.out, testing::Not(HasSubstr("aktis info")));
}

TEST_F(Program, ValidateComparesEveryPhoton) {
  const json validation = result("aktis validate c.json --set /run/events=150");
  EXPECT_EQ(validation["equal"], true);
  EXPECT_EQ(validation["equal_photons"], 300'000);
  const Finished alone = shell("aktis validate c.json --backend serial");
  EXPECT_THAT(alone.err, HasSubstr("no other backend to compare"));
  EXPECT_THAT(alone.out, HasSubstr("6,000 photons"));
}

TEST_F(Program, CheckExitsWith1OnlyForAFault) {
  EXPECT_EQ(shell("aktis check c.json").out, "No faults.\n");
  const json noted = result("aktis check c.json --set /sources=[]");
  EXPECT_EQ(noted["notes"], 1);
  EXPECT_EQ(noted["findings"][0]["position"], nullptr);

  // A tetrahedron without its base, which `run` refuses.
  folder.write("open.obj", "v 0 0 0\nv 8 0 0\nv 0 8 0\nv 0 0 8\nf 1 2 4\nf 2 3 4\nf 3 1 4\n");
  const std::string rest =
      R"( c.json --set '/geometry/items/-={"mesh": "open.obj", "inside": "water", )"
      R"("position": [100, 0, 0]}')";
  expect_error("aktis run" + rest, 2, "1 hole");
  EXPECT_THAT(
      shell("aktis check" + rest).out,
      AllOf(HasSubstr("fault [hole] c.json: /geometry/items/1"), HasSubstr("\n1 fault.\n")));
  const Finished finished = shell("aktis check --json" + rest);
  EXPECT_EQ(finished.status, 1);
  json report = json::parse(finished.out);
  json& hole = report["findings"][0];
  EXPECT_THAT(hole["message"], HasSubstr("3 edges, 27.314 mm long"));
  EXPECT_THAT(hole["remedy"], HasSubstr("Mend the mesh"));
  hole.erase("message");
  hole.erase("remedy");
  EXPECT_EQ(
      report,
      json::parse(R"json({"faults": 1, "notes": 0, "warnings": [], "diagnostics": [], "findings": [
      {"severity": "fault", "kind": "hole", "where": "c.json: /geometry/items/1 (from --set)",
       "solids": ["open"], "position": [104, 0, 0], "count": 1}]})json"));
}

TEST_F(Program, InfoListsBackendsAndGeometry) {
  EXPECT_EQ(result("aktis info")["backends"].back()["name"], "serial");
  const json geometry = result("aktis info c.json")["geometry"];
  EXPECT_EQ(geometry["channels"], 1);
  EXPECT_EQ(geometry["bytes"], result("aktis run c.json")["geometry"]["bytes"]);
  EXPECT_THAT(shell("aktis info c.json").out, ContainsRegex("serial.*channels +1\n"));
}

// The first beam enters and leaves three boxes through their edges, so 6 of its 7 steps take the
// robust path. The second misses them, and takes one step. The run is too large to be followed
// whole.
TEST_F(Program, InfoCountsRobustStepsBySolid) {
  folder.write("edges.json", R"({
    "format": 1, "materials": {"air": {"refractive_index": 1}}, "surfaces": {"sensor": {"detect": 1}},
    "parts": {"bar": [{"name": "bars", "shape": {"type": "box", "size": [9, 9, 9]}, "inside": "air",
                       "rotation": {"axis": [1, 0, 0], "angle": 45}}]},
    "geometry": {"world": "air", "items": [
      {"name": "a cube", "shape": {"type": "box", "size": [9, 9, 9]}, "inside": "air",
       "rotation": {"axis": [1, 0, 0], "angle": 45}},
      {"part": "bar", "layout": {"type": "grid", "counts": [1, 1, 2], "pitch": [0, 0, 40]}},
      {"shape": {"type": "box", "size": [90, 90, 9]}, "position": [3, 7, 60], "inside": "air",
       "surface": "sensor"}]},
    "sources": [
      {"type": "beam", "photons": 1e12, "position": [1, 0, -50], "direction": [0, 0, 1], "wavelength": 400},
      {"type": "beam", "photons": 1e12, "position": [20, 0, 0], "direction": [0, 0, 1], "wavelength": 400}]
  })");
  EXPECT_EQ(result("aktis info edges.json")["robust_path"], json::parse(R"({
      "photons": 8192, "steps": 32768, "share": 0.75,
      "solids": [{"name": "bars", "share": 0.5}, {"name": "a cube", "share": 0.25}]})"));
  EXPECT_THAT(shell("aktis info edges.json").out,
              ContainsRegex("in all +75.000%\n  at .bars. +50.000%\n  at .a cube. +25.000%\n"));
}

TEST_F(Program, InfoNeedsNoSourceAndCutsTrappedLightOff) {
  EXPECT_THAT(result("aktis info c.json --set /sources=[]")["robust_path"].value("problem", ""),
              HasSubstr("no photons"));
  const json trapped =
      result(R"(aktis info c.json --set '/materials/water={"refractive_index": 1}')"
             R"( --set '/geometry/items/0/surface="mirror"' --set /sources/0/position=[0,0,1010])");
  EXPECT_EQ(trapped["robust_path"]["photons"], 94);  // two 128ths of the run
  EXPECT_EQ(trapped["robust_path"]["steps"], 94 * 4000);
}

TEST_F(Program, HelpsAndNamesItsVersion) {
  EXPECT_EQ(shell("aktis --version").out, "aktis " + program_version() + "\n");
  EXPECT_THAT(shell("aktis --help").out, ContainsRegex("run .*info .*validate .*trace "));
  EXPECT_THAT(shell("aktis run -h").out, HasSubstr("-o, --output FILE"));
  EXPECT_EQ(shell("aktis help trace").out, shell("aktis trace --help").out);
}

TEST_F(Program, BadUsageAndInputExitWith2) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "no command"},
      {"rnu c.json", "did you mean \"run\""},
      {"c.json", "a command must come before"},
      {"run", "no config"},
      {"run c.json c.json", "one config"},
      {"run c.json --set /sources=[]", "c.json: /sources: the run has no photons"},
      {"run c.json --set /sources/0/photons=0", "no photons"},
      {"check missing.json", "missing.json"},
      {"run missing.json", "missing.json"},
      {"run c.json --bakend=serial", "did you mean \"--backend\""},
      {"run c.json --backend", "missing"},
      {"run c.json --backend abacus", "--backend: .*abacus"},
      {"run c.json --device 99", "99"},
      {"run c.json --device -1", "--device: expected a whole number"},
      {"run c.json -o a.h5 -o b.h5", "more than once"},
      {"run c.json -o ''", "empty"},
      {"run c.json -o ./c.json", "an input of this run"},
      {"run c.json -o no/out.h5 --set /run/events=1e9", "does not exist"},
      {"run c.json -o out.h5 --backend abacus", "abacus"},
      {"run c.json --backend abacus --set /run/evnts=1", "evnts"},
      {"trace c.json --event 3", "--event: .* to 2, not \"3\""},
      {"trace c.json --photon 2e3", "--photon: .* to 1,999"},
      {"trace c.json --photon 1.5", "whole number"},
      {"info --set /run/seed=2", "no config"}};
  for (const auto& [words, cause] : cases) expect_error("aktis " + words, 2, cause);
  EXPECT_THAT(folder.names(), ElementsAre("c.json"));
  EXPECT_EQ(folder.read("c.json"), beam_config);
}

TEST_F(Program, AFullDiskExitsWith1AndKeepsTheOldFile) {
  folder.write("out.h5", "old");
  expect_error("ulimit -f 50; aktis run c.json -o out.h5", 1, "out.h5: File too large");
  expect_error("ulimit -f 999; aktis run c.json -o out.h5 --set /run/events=1e6", 1, "too large");
  EXPECT_EQ(folder.read("out.h5"), "old");
  EXPECT_THAT(folder.names(), ElementsAre("c.json", "out.h5"));
}

TEST_F(Program, AFailedWriteToStandardOutputIsAnError) {
  expect_error("aktis run c.json >/dev/full", 1, "standard output");
  expect_error("aktis --version >&-", 1, "standard output");
}

TEST_F(Program, ASignalLeavesOnlyTheOldFile) {
  folder.write("out.h5", "old");
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    ShellProcess process(folder, "exec aktis run c.json -o out.h5 --set /run/events=1e9");
    wait_for_files(4);  // with the lock and the partial file
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    process.send(signal);
    EXPECT_EQ(process.wait().status, -signal);
    EXPECT_EQ(folder.read("out.h5"), "old");
    EXPECT_THAT(folder.names(), ElementsAre("c.json", "out.h5"));
  }
}

TEST_F(Program, ShowsProgressOnATerminal) {
  const Finished finished =
      ShellProcess(folder, "aktis run c.json --json", ShellProcess::Errors::to_terminal).wait();
  EXPECT_THAT(finished.err, AllOf(HasSubstr("% of 6,000 photons"), testing::EndsWith("\r\033[K")));
  EXPECT_EQ(json::parse(finished.out)["photons"], 6000);
}

TEST_F(Program, TakesPathsOfAnyBytes) {
  folder.write("caf\xe9.json", beam_config);
  EXPECT_EQ(result("aktis run 'caf\xe9.json' -o '\xff.h5'")["photons"], 6000);
  EXPECT_THAT(read_hdf5(folder / "\xff.h5").at("@format").numbers, ElementsAre(1));
}

}  // namespace
}  // namespace aktis::test

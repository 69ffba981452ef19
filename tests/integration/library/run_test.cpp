#include <cmath>
#include <future>
#include <limits>

#include "tests/integration/library/support.hpp"
#include "tests/support/files.hpp"

namespace aktis::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Simulator::Photon photon_along_z(double direction, std::uint32_t event, std::int32_t track) {
  Simulator::Photon photon;
  photon.direction = {0, 0, direction};
  photon.wavelength = 400;
  photon.time = 5;
  photon.event = event;
  photon.track = track;
  return photon;
}

Simulator::Mesh tetrahedron() {
  return {{{0, 0, 0}, {3, 0, 0}, {0, 3, 0}, {0, 0, 3}},
          {{0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {1, 2, 3}}};
}

const std::string prism =
    R"(/geometry/items/2={"mesh": "prism.obj", "unit": "cm", "inside": "glass", "position": [9, 0, 0]})";

TEST(Library, HasTheVersionOfItsHeaders) {
  EXPECT_EQ(library_version(), std::to_string(AKTIS_VERSION_MAJOR) + "." +
                                   std::to_string(AKTIS_VERSION_MINOR) + "." +
                                   std::to_string(AKTIS_VERSION_PATCH));
}

TEST(Library, PhotonsArriveWhereAndWhenTheyMust) {
  Simulator simulator = tiles_with(
      {R"(/run/velocity="phase")", "/run/events=9", "/materials/water/refractive_index=1.25"});
  const auto result = simulator.run_photons({photon_along_z(1, 2, 7), photon_along_z(-3, 0, 8)});
  ASSERT_EQ(result.hits.size(), 2U);
  const Simulator::Hit& up = result.hits[1];
  EXPECT_EQ(up.event, 2U);
  EXPECT_EQ(up.track, 7);
  EXPECT_EQ(up.wavelength, 400);
  EXPECT_NEAR(up.time, 5 + 99 * 1.25 / 299.792458, 1e-6);
  EXPECT_THAT(up.position, ElementsAre(0, 0, 99));
  EXPECT_THAT(up.direction, ElementsAre(0, 0, 1));
  EXPECT_EQ(simulator.channels().at(up.channel).name, "high");
  EXPECT_EQ(simulator.channels().at(result.hits[0].channel).placement.position[2], -100);
  EXPECT_THAT(result.hits_by_channel, ElementsAre(1, 1));
  EXPECT_THAT(result.summary, HasSubstr(result.digest));
  EXPECT_EQ(simulator.run().photons, 9 * 2000U);
}

TEST(Library, AnEventMayHaveNoLight) {
  Simulator simulator = tiles_with();
  for (const auto& result : {simulator.run_photons({}), simulator.run_steps({})}) {
    EXPECT_EQ(result.photons, 0U);
    EXPECT_THAT(result.hits_by_channel, ElementsAre(0, 0));
  }
}

TEST(Library, StepsGiveWhatTheirFileGives) {
  const ScratchFolder folder;
  folder.write("steps.csv",
               "event,track,charge,x0,y0,z0,x1,y1,z1,t0,t1,beta0,beta1,deposit\n"
               "1,4,-1,0,0,-9,1,2,30,2,3,0.99,0.9,0.5\n");
  Simulator::Step step;
  step.event = 1;
  step.track = 4;
  step.charge = -1;
  step.start = {0, 0, -9};
  step.end = {1, 2, 30};
  step.t0 = 2;
  step.t1 = 3;
  step.beta0 = 0.99;
  step.beta1 = 0.9;
  step.deposit = 0.5;
  const std::string glows = R"(/materials/water/scintillation=
      {"yield": 1000, "components": [{"spectrum": {"wavelength": [400, 500], "value": [1, 1]}}]})";
  const std::string from_file = R"(/sources=[{"type": "steps", "file": "steps.csv"}])";
  const auto expected = Simulator(folder / "tiles.json", options_with({glows, from_file})).run();
  Simulator simulator = tiles_with({glows});
  const auto result = simulator.run_steps({step});
  EXPECT_EQ(result.digest, expected.digest);
  EXPECT_EQ(result.hits.at(0).track, 4);

  step.cherenkov_photons = 12;
  step.scintillation_photons = 30;
  EXPECT_EQ(simulator.run_steps({step}).photons, 42U);
}

TEST(Library, AMeshGivesWhatItsFileGives) {
  const ScratchFolder folder;
  folder.write("prism.obj",
               "v 0 0 0\nv 3 0 0\nv 0 3 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  Simulator::Options options = options_with({prism});
  const std::string expected = Simulator(folder / "tiles.json", options).run().digest;
  options.meshes["prism.obj"] = tetrahedron();
  EXPECT_EQ(Simulator("tiles.json", options).run().digest, expected);
  EXPECT_NE(tiles_with().run().digest, expected);
}

TEST(Library, ReadsOutItsHits) {
  Simulator simulator = tiles_with(
      {R"(/readout={"sensors": {"low": {"charge": 2, "transit_time": 30}, "high": {"charge": 2}}})",
       "/channel_ids=[70, 50]"});
  const auto result = simulator.run();
  ASSERT_EQ(result.photoelectrons.size(), result.hits.size());
  for (std::size_t i = 0; i < result.hits.size(); ++i) {
    const Simulator::Hit& hit = result.hits[i];
    EXPECT_EQ(result.photoelectrons[i].photon, hit.photon);
    EXPECT_NEAR(result.photoelectrons[i].time, hit.time + (hit.channel == 0 ? 30 : 0), 1e-9);
  }
  ASSERT_EQ(result.signals.size(), 2U);
  EXPECT_EQ(result.signals[1].count, result.hits_by_channel[1]);
  EXPECT_EQ(result.signals[1].charge, 2.0 * static_cast<double>(result.hits_by_channel[1]));
  EXPECT_EQ(simulator.channels()[1].id, 50U);
}

TEST(Library, WritesAFileAndKeepsOnlyWhatIsAsked) {
  const ScratchFolder folder;
  Simulator::RunOptions options;
  options.hits = false;
  options.output = folder / "hits.h5";
  const auto result = tiles_with().run(options);
  EXPECT_THAT(result.hits, IsEmpty());
  EXPECT_EQ(read_hdf5(folder / "hits.h5").at("hits/time").numbers.size(),
            result.hits_by_channel[0] + result.hits_by_channel[1]);
}

TEST(Library, ACancelledRunHasTheFirstPhotonsAndNoFile) {
  const ScratchFolder folder;
  Simulator simulator = tiles_with({"/run/batch=3200"});
  const auto whole = simulator.run();
  Simulator::RunOptions options;
  options.seed = whole.seed;
  options.output = folder / "hits.h5";
  options.progress = [](double /*share*/) { return false; };
  const auto part = simulator.run(options);
  EXPECT_TRUE(part.cancelled);
  EXPECT_LT(part.photons, whole.photons);
  EXPECT_EQ(part.hits.back().time, whole.hits.at(part.hits.size() - 1).time);
  EXPECT_THAT(folder.names(), IsEmpty());

  double last = 0;
  options.progress = [&last](double share) { return std::exchange(last, share) < share; };
  EXPECT_EQ(simulator.run(options).digest, whole.digest);
  EXPECT_EQ(last, 1);
}

TEST(Library, SurvivesACallbackThatThrows) {
  Simulator simulator = tiles_with({"/run/batch=3200", "/readout={}"});
  const auto expected = simulator.run();
  Simulator::RunOptions options;
  options.progress = [&simulator](double /*share*/) { return simulator.run().cancelled; };
  EXPECT_THAT([&] { simulator.run(options); },
              testing::ThrowsMessage<std::logic_error>(HasSubstr("during its own run")));
  const auto again = repeatable_run(simulator);
  EXPECT_EQ(again.digest, expected.digest);
  EXPECT_EQ(again.signals.at(0).count, expected.signals.at(0).count);
}

TEST(Library, ThreadsShareSimulatorsAndMakeTheirOwn) {
  const auto run_with_seed = [](Simulator& simulator, std::uint64_t seed) {
    Simulator::RunOptions options;
    options.seed = seed;
    return simulator.run(options).digest;
  };
  // Kokkos starts on a thread that then ends.
  Simulator shared = std::async(std::launch::async, [] { return tiles_with(); }).get();
  std::vector<std::future<std::string>> digests(6);
  for (std::uint64_t seed = 0; seed < digests.size(); ++seed) {
    digests[seed] = std::async(std::launch::async, [&, seed] {
      Simulator own = tiles_with();
      return run_with_seed(seed % 2 == 0 ? shared : own, seed);
    });
  }
  for (std::uint64_t seed = 0; seed < digests.size(); ++seed) {
    EXPECT_EQ(digests[seed].get(), tiles_with({"/run/seed=" + std::to_string(seed)}).run().digest);
  }
}

TEST(Library, SerialAndTheFastestBackendLiveTogether) {
  Simulator::Options options = options_with();
  options.backend = "serial";
  Simulator serial("tiles.json", options), fastest = tiles_with();
  EXPECT_THAT(serial.run().summary, HasSubstr(R"("serial")"));
  EXPECT_EQ(repeatable_run(serial).digest, fastest.run().digest);
}

TEST(Library, EachRunWithoutASeedDrawsFreshNumbers) {
  Simulator simulator = tiles_with({R"(/surfaces/cathode={"detect": 0.5, "absorb": 0.5})"});
  Simulator::Photon photon;
  photon.direction = {0, 0, 1};
  photon.wavelength = 400;
  double hits = 0;
  for (int call = 0; call < 400; ++call) {
    hits += static_cast<double>(simulator.run_photons({photon}).hits.size());
  }
  EXPECT_NEAR(hits, 200, 50);

  const auto result = simulator.run();
  Simulator::RunOptions options;
  options.seed = result.seed;
  EXPECT_EQ(simulator.run(options).digest, result.digest);
}

TEST(Library, LostLightThrowsWithTheResult) {
  Simulator simulator = tiles_with({R"(/geometry/items/2/outside="glass")"});
  try {
    simulator.run();
    FAIL() << "the run lost no light";
  } catch (const LostLight& error) {
    EXPECT_THAT(error.what(), HasSubstr("got lost"));
    simulator.set({"/run/max_lost_fraction=0.1"});
    EXPECT_EQ(error.result().digest, repeatable_run(simulator).digest);
  }
}

TEST(LibraryDeathTest, AStaticSimulatorEndsSilently) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto program = [] {
    static std::optional<Simulator> older_than_kokkos;
    older_than_kokkos = tiles_with();
    std::exit(older_than_kokkos->run().photons == 2000 ? 0 : 1);
  };
  EXPECT_EXIT(program(), testing::ExitedWithCode(0), "^$");
}

TEST(Library, GivesEachWarningOnce) {
  Simulator simulator = tiles_with({"/sources/0/wavelength=0.4"});
  EXPECT_THAT(simulator.run().warnings, Contains(HasSubstr("far from visible light")));
  simulator.set({"/run/seed=2"});
  EXPECT_THAT(simulator.run().warnings, IsEmpty());
}

TEST(Library, WarningsComeInPartsAndNameNoOption) {
  const auto result = tiles_with({"/sources/0/wavelength=0.4", "/run/max_steps=1"}).run();
  ASSERT_EQ(result.diagnostics.size(), result.warnings.size());
  const Simulator::Diagnostic& first = result.diagnostics.at(0);
  EXPECT_THAT(first.place, testing::StartsWith("tiles.json: /sources/0"));
  EXPECT_EQ(first.place + ": " + first.message, result.warnings[0]);
  EXPECT_EQ(result.diagnostics.back().code, "step-limit");
  EXPECT_THAT(result.warnings, testing::Each(testing::Not(HasSubstr("--"))));
}

TEST(Library, AFileRecordsTheSeedOfItsRun) {
  const ScratchFolder folder;
  Simulator::RunOptions options;
  options.seed = 77;
  options.output = folder / "hits.h5";
  const std::string digest = tiles_with().run(options).digest;
  Simulator::Options stored;
  stored.text = read_hdf5(folder / "hits.h5").at("config").texts.at(0);
  EXPECT_EQ(Simulator("tiles.json", stored).run().digest, digest);
}

TEST(Library, RefusesABadSetup) {
  EXPECT_THAT([] { const Simulator none("no/such.json"); }, is_refused("no/such.json"));
  EXPECT_THAT([] { tiles_with({"/sources/0/photons=-1"}); },
              is_refused("tiles.json: /sources/0/photons"));
  Simulator::Options options = options_with({prism});
  const auto load = [&options] { const Simulator simulator("tiles.json", options); };
  Simulator::Mesh& mesh = options.meshes["prism.obj"];
  EXPECT_THAT(load, is_refused("prism.obj: holds no triangles"));
  mesh = tetrahedron();
  mesh.triangles[3][1] = 4;
  EXPECT_THAT(load, is_refused("triangle 3 names vertex 4"));
  mesh.triangles.pop_back();
  EXPECT_THAT(load, is_refused("the mesh is open"));
  mesh.vertices[2][0] = std::numeric_limits<double>::infinity();
  EXPECT_THAT(load, is_refused("vertex 2 is not finite"));
  mesh = tetrahedron();
  options.meshes["prisn.obj"] = mesh;
  EXPECT_THAT(Simulator("tiles.json", options).run().warnings,
              Contains(AllOf(HasSubstr("prisn.obj"), HasSubstr("does not name"))));
  options = options_with();
  options.backend = "abacus";
  EXPECT_THAT(load, is_refused(R"(backend: "abacus" is not in this build)"));
  options.backend = "serial";
  options.device = 3;
  EXPECT_THAT(load, is_refused("no device 3"));
}

TEST(Library, RefusesABadRun) {
  Simulator simulator = tiles_with();
  std::vector photons{photon_along_z(1, 3, 0), photon_along_z(0, 0, 0)};
  Simulator::RunOptions options;
  const auto run = [&] { simulator.run_photons(photons, options); };
  EXPECT_THAT(run, is_refused("the photons: row 1 (counted from 0): the direction is zero"));
  photons[1] = photon_along_z(NAN, 0, 0);
  EXPECT_THAT(run, is_refused("direction is missing, or is not a number"));
  photons.pop_back();
  options.events = 3;
  EXPECT_THAT(run, is_refused("its event is 3"));
  options.events = 0;
  EXPECT_THAT(run, is_refused("events must be from 1"));
  options.events.reset();
  options.output = "no/such/hits.h5";
  EXPECT_THAT(run, is_refused("no/such"));
  Simulator::Step step;
  step.beta0 = 1.5;
  EXPECT_THAT([&] { simulator.run_steps({step}); }, is_refused("beta0 must be from 0 to 1"));
  EXPECT_THAT([] { tiles_with({"/sources=[]"}).run(); }, is_refused("the run has no photons"));
  EXPECT_EQ(simulator.run().digest, tiles_with().run().digest);
}

}  // namespace
}  // namespace aktis::test

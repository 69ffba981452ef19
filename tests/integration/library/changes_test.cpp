// A changed detector must give the bits of one that was built so.
#include <future>

#include "tests/integration/library/support.hpp"
#include "tests/support/components.hpp"
#include "tests/support/files.hpp"

namespace aktis::test {
namespace {

void expect_as_if_built(const std::string& file, Simulator::Options options,
                        const std::vector<std::string>& changes) {
  Simulator simulator(file, options);
  auto before = repeatable_run(simulator);
  for (const std::string& change : changes) {
    SCOPED_TRACE(change);
    simulator.set({change});
    options.changes.push_back(change);
    Simulator fresh(file, options);
    const auto result = repeatable_run(simulator), expected = repeatable_run(fresh);
    EXPECT_NE(result.digest, before.digest);
    EXPECT_EQ(result.digest, expected.digest);
    EXPECT_EQ(result.hits_by_channel, expected.hits_by_channel);
    EXPECT_EQ(simulator.config(), fresh.config());
    before = result;
  }
}

TEST(Changes, GiveWhatANewDetectorGives) {
  expect_as_if_built(
      "tiles.json", options_with(),
      {"/materials/glass/absorption_length=5", R"(/surfaces/paint={"detect": 0.5, "absorb": 0.5})",
       R"(/surfaces/cathode={"specular": 1})", "/sources/0/position=[0, 500, 0]",
       "/sources/0/position=[0, 5, 0]", "/run/events=2", "/materials/glass/refractive_index=null",
       R"(/materials={"acid": {"refractive_index": 2}, "glass": {"refractive_index": 1.6}})",
       R"(/sources/0={"type": "volume", "medium": "glass", "photons": 500, "wavelength": 500})",
       "/geometry/items/2/shape/radius=30", "/run/weighted=true"});
}

TEST(Changes, AMoveGivesWhatANewDetectorGivesAndLasts) {
  Simulator simulator = tiles_with();
  Simulator::Placement placement;
  placement.position = {0, 150, 0};
  placement.rotation = {{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}};
  simulator.move("high", 0, placement);
  simulator.set({"/surfaces/paint={\"detect\": 1}"});
  Simulator fresh =
      tiles_with({"/geometry/items/1/position=[0, 150, 0]", "/surfaces/paint={\"detect\": 1}",
                  R"(/geometry/items/1/rotation={"axis": [1, 0, 0], "angle": 90})"});
  EXPECT_EQ(repeatable_run(simulator).digest, fresh.run().digest);
  EXPECT_EQ(simulator.channels().at(1).placement.rotation, placement.rotation);

  simulator.set({"/geometry/items/2/shape/radius=30"});
  EXPECT_EQ(simulator.channels().at(1).placement.position, placement.position);
  Simulator::Options stored;
  stored.text = simulator.config();
  EXPECT_EQ(Simulator("tiles.json", stored).run().digest, repeatable_run(simulator).digest);
}

TEST(Changes, ReadOnlyTheFilesThatTheyName) {
  const ScratchFolder folder;
  folder.write("prism.obj",
               "v 5 0 0\nv 9 0 0\nv 5 9 0\nv 5 0 9\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
  folder.write("qe.csv", "300,1\n600,1\n");
  folder.write("up.csv", "x,y,z,dir_x,dir_y,dir_z,wavelength\n0,0,0,0,0,1,400\n");
  const std::string table = R"(/surfaces/cathode/detect="qe.csv")";
  Simulator simulator(folder / "tiles.json",
                      options_with({R"(/geometry/items/2={"mesh": "prism.obj", "inside": "glass"})",
                                    R"(/sources=[{"type": "photons", "file": "up.csv"}])", table}));
  for (const std::string& name : folder.names()) std::filesystem::remove(folder / name);
  simulator.set({"/materials/glass/absorption_length=5"});
  EXPECT_EQ(simulator.run().hits.size(), 1U);

  folder.write("qe.csv", "300,0\n500,0\n600,1\n");
  simulator.set({table});
  EXPECT_EQ(simulator.run().hits.size(), 0U);
}

TEST(Changes, ThatAreRefusedChangeNothing) {
  Simulator simulator = tiles_with({"/channel_ids=[7, 8]"});
  const std::string digest = repeatable_run(simulator).digest, config = simulator.config();
  const auto setting = [&simulator](const std::string& change) {
    return [&simulator, change] { simulator.set({"/run/seed=5", change}); };
  };
  EXPECT_THAT(setting("seed"), is_refused("expected POINTER=JSON"));
  EXPECT_THAT(setting("/materials/glass/colour=1"), is_refused("colour"));
  EXPECT_THAT(setting(R"(/surfaces/paint={"detect": 1})"), is_refused("has 3 channels"));
  EXPECT_THAT(setting(R"(/geometry/items/2/surface="cathode")"), is_refused("has 3 channels"));
  EXPECT_THAT([&] { simulator.move("bal", 0, {}); }, is_refused(R"("ball")"));
  EXPECT_THAT([&] { simulator.move("ball", 1, {}); }, is_refused("cannot move copy 1"));
  Simulator::Placement mirrored;
  mirrored.rotation[0][0] = -1;
  EXPECT_THAT([&] { simulator.move("ball", 0, mirrored); }, is_refused("not a rotation"));
  EXPECT_EQ(repeatable_run(simulator).digest, digest);
  EXPECT_EQ(simulator.config(), config);
  EXPECT_EQ(simulator.channels().at(1).name, "high");
  EXPECT_THAT([] { tiles_with({R"(/geometry/items/0/name="ball")"}).move("ball", 0, {}); },
              is_refused(R"(2 items are named "ball")"));
}

const std::string cell = AKTIS_SOURCE_DIR "/examples/gdml_cell/config.json";

TEST(Changes, ToGdmlGiveWhatANewDetectorGives) {
  SKIP_UNLESS(has_geant4);
  Simulator::Options options;
  options.changes = {"/sources/0/photons=3000", R"(/materials/Water={"refractive_index": 1.2})"};
  expect_as_if_built(
      cell, options,
      {"/geometry/sensors/0/efficiency=1", R"(/materials/Acrylic={"refractive_index": 1.7})",
       "/materials={}", R"(/geometry/sensors/0={"volume": "guide"})"});
}

TEST(Changes, MoveAPhysicalVolume) {
  SKIP_UNLESS(has_geant4);
  Simulator::Options options;
  options.changes = {"/sources/0/photons=3000"};
  Simulator simulator(cell, options);
  const std::string digest = repeatable_run(simulator).digest;
  const double height = simulator.channels().at(0).placement.position[2];
  Simulator::Placement placement;
  placement.position = {0, 0, 100};
  simulator.move("ring", 0, placement);
  EXPECT_EQ(simulator.channels().at(0).placement.position[2], height - 140);
  placement.position = {0, 0, 240};
  simulator.move("ring", 0, placement);
  EXPECT_EQ(repeatable_run(simulator).digest, digest);

  const auto load_on_another_thread = [] {
    std::async(std::launch::async, [] { const Simulator other(cell); }).get();
  };
  EXPECT_THAT(load_on_another_thread, is_refused("only on the thread that used it first"));
}

}  // namespace
}  // namespace aktis::test

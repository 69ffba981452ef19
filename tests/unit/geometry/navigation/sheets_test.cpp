// Which surface applies where two meet, and the media on the sides of sheets.
#include "tests/unit/geometry/navigation/support.hpp"

namespace aktis::test {
namespace {

void add_sheet(Experiment& experiment, const Shape& shape, std::uint32_t inside,
               std::uint32_t outside, const Transform& placement = {}) {
  std::get<Solid>(experiment.place(shape, inside, placement).content).outside = outside;
}

TEST(Surfaces, OneBeatsNoneADetectorBeatsOthersAndThenTheLaterWins) {
  enum Coat : std::uint32_t { black, mirror, sensor, bare };
  // Whether the second solid lies beside the first or flush within it, from either side.
  const auto expect_winner = [](Coat first, Coat second, std::uint32_t solid) {
    for (const double z : {-3.0, 3.0, 6.0}) {
      const bool nested = z == 6;
      Experiment experiment = with_media(2);
      for (const Surface& surface : {coating(0, 1), coating(0, 0, 0, 1), coating(1)}) {
        experiment.add(surface);
      }
      const auto surface = [](Coat coat) {
        return coat == bare ? std::nullopt : std::optional<std::uint32_t>(coat);
      };
      experiment.place(Box{{10, 10, 10}}, 1, turned * at({0, 0, -5}), surface(first));
      experiment.place(box_mesh({8, 8, 4}), 2, turned * at({0, 0, nested ? -2.0 : 2.0}),
                       surface(second));
      experiment.sources = {beam(1, turned.to_outer({1, 2, z}), turned.rotation * Vec3d{0, 0, -z})};
      const PhotonState met = experiment.run(keep_tracks).points.at(1);
      const Process processes[] = {Process::surface_absorbed, Process::specular, Process::detected};
      EXPECT_EQ(met.solid, solid) << first << ' ' << second << ' ' << z;
      EXPECT_EQ(met.process, processes[solid == 0 ? first : second]);
    }
  };
  expect_winner(black, bare, 0);
  expect_winner(bare, mirror, 1);
  expect_winner(sensor, black, 0);
  expect_winner(mirror, sensor, 1);
  expect_winner(black, mirror, 1);
  expect_winner(mirror, black, 1);
  expect_winner(sensor, sensor, 1);
}

TEST(Sheets, AClosedOneThatIsWoundInwardsHasItsOutsideWithin) {
  Experiment experiment = with_media(2);
  add_sheet(experiment, inverted(box_mesh({10, 10, 10})), 0, 1);
  experiment.place(Sphere{1}, 2);
  EXPECT_EQ(media_along(experiment, {-9, 0.1, 0.2}, {1, 0, 0}), (Numbers{0, 1, 2, 1, 0}));
}

/// A box of 40 mm, of material 1, as two open sheets.
void add_open_tank(Experiment& experiment) {
  Mesh bottom = box_mesh({40, 40, 40}), top = bottom;
  bottom.triangles.resize(10);
  top.triangles.erase(top.triangles.begin(), top.triangles.begin() + 10);
  add_sheet(experiment, bottom, 1, 0);
  add_sheet(experiment, top, 1, 0);
}

TEST(Sheets, SolidsAmongOpenOnesLieInTheirMedium) {
  Experiment experiment = with_media(2);
  add_open_tank(experiment);
  // The inner cubes see nothing but other cubes.
  Item& cubes = experiment.place(Box{{4.9, 4.9, 4.9}}, 2);
  cubes.placements.clear();
  for (int i = 0; i < 125; ++i) {
    cubes.placements.push_back(
        at(5.0 * cast<double>(Vec3<int>{i % 5 - 2, i / 5 % 5 - 2, i / 25 - 2})));
  }
  experiment.place(Sphere{2}, 2, at({30, 0, 0}));
  EXPECT_EQ(media_along(experiment, {-30, 0.1, 0.2}, {1, 0, 0}),
            (Numbers{0, 1, 2, 1, 2, 1, 2, 1, 2, 1, 2, 1, 0, 2, 0}));
  experiment.sources = {point(1, {2.5, 0, 0}), point(1, {16, 1, 2}), point(1, {25, 1, 2})};
  EXPECT_EQ(experiment.run().source_materials, (Numbers{1, 1, 0}));
}

TEST(Sheets, ThoseThatCrossOrCoincideLoseNoLight) {
  AuditedScene scene;
  Experiment& experiment = scene.experiment;
  const std::uint32_t glass = scene.add(Box{{10, 10, 10}}, {});
  const std::uint32_t half_mirror = experiment.add(coating(0, 0, 0, 0.5));
  for (const double angle : {0.0, 0.0, 30.0, 90.0}) {
    const Transform placement = at({}, rotation_about({1, 0, 0}, angle));
    std::get<Solid>(experiment.place(square(10), glass, placement, half_mirror).content).outside =
        glass;
  }
  scene.add_source(point(3000, {1, 2, 3}));
  scene.expect_no_faults();
  EXPECT_GT(experiment.run().flagged(Process::specular), 1000);
}

TEST(Sheets, TwoThatCoincideMakeOneInterface) {
  Experiment experiment = with_media(2);
  add_sheet(experiment, box_mesh({10, 10, 10}), 1, 0);
  Mesh open = box_mesh({10, 10, 10}, 2);
  open.triangles.pop_back();
  add_sheet(experiment, open, 2, 0, at({10, 0, 0}));
  EXPECT_EQ(media_along(experiment, {-9, 1, 2}, {1, 0, 0}), (Numbers{0, 1, 2, 0}));
  EXPECT_EQ(media_along(experiment, {19, 1, 2}, {-1, 0, 0}), (Numbers{0, 2, 1, 0}));
}

TEST(Sheets, OneThatExpectsAnotherMediumLosesThePhoton) {
  Experiment experiment = with_media(2);
  experiment.place(Sphere{1}, 2, at({0, 0, 50}));
  add_sheet(experiment, box_mesh({10, 10, 10}), 2, 1);
  experiment.sources = {beam(10, {1, 2, -9}, {0, 0, 1})};
  const Result result = experiment.run();
  EXPECT_EQ(result.count(Process::lost), 10);
  EXPECT_NEAR(result.final[0].position.z, -5, 1e-6);
}

}  // namespace
}  // namespace aktis::test

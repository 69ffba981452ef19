// The media and surfaces that nesting and contact lead to.
#include <gmock/gmock.h>

#include "geometry/scene/scene_data.hpp"
#include "geometry/shapes/tessellation/meshed_solids.hpp"
#include "tests/support/audited_scene.hpp"
#include "tests/support/warnings.hpp"

namespace aktis::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<std::uint32_t>;

constexpr Keep keep_tracks{false, true, true};
const Transform turned = at({30, -20, 10}, rotation_about({1, 2, 3}, 40));
const Transform far_away = at({6e4, -7e4, 4e4}, rotation_about({3, -1, 2}, 70));

/// The media of one photon's steps along a line, where all indices are equal.
Numbers media_along(Experiment experiment, const Vec3d& from, const Vec3d& direction) {
  experiment.sources = {beam(1, from, direction)};
  const Result result = experiment.run(keep_tracks);
  EXPECT_EQ(result.count(Process::escaped), 1);
  Numbers media;
  for (std::size_t i = 0; i + 1 < result.points.size(); ++i) {
    media.push_back(result.points[i].material);
  }
  return media;
}

void add_sheet(Experiment& experiment, const Shape& shape, std::uint32_t inside,
               std::uint32_t outside, const Transform& placement = {}) {
  std::get<Solid>(experiment.place(shape, inside, placement).content).outside = outside;
}

/// A world of material 0, and `count` more, all of index 1.
Experiment with_media(int count) {
  Experiment experiment;
  for (int i = 0; i < count; ++i) experiment.add(clear(1));
  return experiment;
}

/// Calls `build(arrangement, form, form)` in each pose and for each pair of forms, and audits it.
template <class Build>
void in_all_forms(const Build& build) {
  for (const Transform& pose : {Transform{}, turned}) {
    for (const Form first : forms) {
      for (const Form second : forms) {
        SCOPED_TRACE(testing::Message() << "forms " << static_cast<int>(first) << " and "
                                        << static_cast<int>(second) << " at x " << pose.position.x);
        AuditedScene arrangement(pose);
        build(arrangement, first, second);
        arrangement.add_source(point(500, {0.3, 0.2, -1}));
        for (const std::uint64_t flights : arrangement.expect_no_faults().segments)
          EXPECT_GT(flights, 20);
      }
    }
  }
}

TEST(Contact, BoxesThatShareAFaceWhollyOrInPart) {
  in_all_forms([](AuditedScene& scene, Form first, Form second) {
    scene.add(Box{{10, 10, 10}}, at({0, 0, -5}), first);
    scene.add(Box{{10, 10, 4}}, at({0, 0, 2}), second);
    scene.add(Box{{4, 7, 7}}, at({7, 3, -2}, rotation_about({1, 0, 0}, 25)), second);
  });
}

TEST(Contact, DaughtersFlushWithTheirMother) {
  in_all_forms([](AuditedScene& scene, Form first, Form second) {
    scene.add(Box{{4, 4, 4}}, at({3, 3, 3}), second);
    scene.add(Box{{10, 10, 10}}, {}, first);
    scene.add(Box{{10, 10, 3}}, at({0, 0, -3.5}), second);
    scene.add(Box{{5, 10, 3}}, at({2.5, 0, -3.5}), first);
    scene.add(Box{{8, 8, 2}}, at({0, 0, 6}), first);
  });
}

TEST(Contact, ARodInABore) {
  in_all_forms([](AuditedScene& scene, Form first, Form second) {
    scene.add(Tube{8, 12, 5}, {}, first, 0.004);
    scene.add(Tube{5, 12}, at({}, rotation_about({0, 0, 1}, 17)), second, 0.01);
  });
}

TEST(Contact, ARodFlushWithARoundMother) {
  in_all_forms([](AuditedScene& scene, Form first, Form second) {
    scene.add(Tube{5, 12}, {}, first, 0.01);
    scene.add(Tube{5, 6}, at({0, 0, 1}), second, 0.004);
  });
}

TEST(Contact, CoarseFacetsWhoseCornersLieOnFineOnes) {
  AuditedScene scene;
  scene.add(Tube{8, 12, 5}, {}, Form::mesh, sagitta(8, 128) * 1.001);
  scene.add(Tube{5, 12}, {}, Form::mesh, sagitta(5, 64) * 1.001);
  scene.add_source(point(2000, {1, 1, 1}));
  scene.expect_no_faults();
}

TEST(Contact, ARealGapBesideFacetsStaysOpen) {
  Experiment experiment = with_media(2);
  experiment.place(Tube{50, 10}, 1);
  experiment.place(make_mesh(Tube{50, 10}), 2, at({0, 0, 10.001}));
  EXPECT_EQ(media_along(experiment, {1, 2, 0}, {0, 0, 1}), (Numbers{1, 0, 2, 0}));
}

TEST(Contact, FlagsOnlyTheFacesThatCanCoincide) {
  const auto faces = [](const std::vector<std::pair<Shape, Vec3d>>& solids) {
    Experiment experiment;
    for (const auto& [shape, position] : solids) experiment.place(shape, 0, turned * at(position));
    Warnings warnings;
    const Scene scene(experiment.detector, {}, warnings);
    EXPECT_EQ(warnings, Warnings{});
    Numbers masks;
    for (const Sides& sides : scene.data().tables.sides) {
      EXPECT_EQ(sides.bits, 0);
      masks.push_back(sides.contact_faces);
    }
    return masks;
  };
  constexpr std::uint32_t wall = 1, bore = 2, cuts = 12, bottom = 16, top = 32;
  const Box cube{{10, 10, 10}};
  EXPECT_THAT(faces({{cube, {}}, {cube, {0, 0, 10}}}), ElementsAre(top, bottom));
  EXPECT_THAT(faces({{cube, {}}, {box_mesh(cube.size), {0, 0, 10}}}), ElementsAre(top, 0));
  EXPECT_THAT(faces({{cube, {}}, {cube, {10, 10, 0}}}), ElementsAre(0, 0));
  EXPECT_THAT(faces({{cube, {}}, {Tube{3, 2}, {0, 0, 6}}}), ElementsAre(top, bottom));
  EXPECT_THAT(faces({{Tube{1, 9}, {}}, {Tube{1.00015, 9}, {}}}),
              ElementsAre(top | bottom, top | bottom));
  EXPECT_THAT(faces({{Tube{1, 9}, {}}, {Tube{2, 9, 1}, {}}}), ElementsAre(wall, bore));
  EXPECT_THAT(faces({{Tube{2, 9, 1, 0, 90}, {}}, {Tube{2, 9, 1, 90, 90}, {}}}),
              ElementsAre(cuts & 8U, cuts & 4U));
  EXPECT_THAT(faces({{Sphere{100}, {}}, {Sphere{100.001}, {}}}), ElementsAre(0, 0));
  EXPECT_THAT(faces({{Tube{2000, 100}, {}}, {box_mesh({1, 1, 1}), {1999.4, 0, 0}}}),
              ElementsAre(0, 0));
}

/// The lengths of all steps in material 1, which are each between two of its faces.
std::vector<double> paths_in_layer(const Experiment& experiment) {
  const Result result = experiment.run(keep_tracks);
  EXPECT_EQ(result.warnings, Warnings{});
  EXPECT_EQ(result.count(Process::escaped), result.totals.photons);
  std::vector<double> paths;
  for (std::size_t i = 1; i < result.points.size(); ++i) {
    const PhotonState &from = result.points[i - 1], &to = result.points[i];
    if (to.steps > 0 && from.material == 1) paths.push_back(norm(to.position - from.position));
  }
  return paths;
}

TEST(ThinLayers, OneOf150NanometresAbsorbsAsBeerAndLambertSay) {
  constexpr double thickness = 150e-6;
  constexpr int photons = 20'000;
  for (const Transform& pose : {Transform{}, turned, far_away}) {
    for (const bool meshed : {false, true}) {
      Experiment experiment = with_media(3);
      experiment.detector.materials[1].absorption_length = Curve::constant(2 * thickness);
      const auto slab = [&](std::uint32_t material, double height, double z) {
        const Vec3d size{100, 100, height};
        const Shape shape = meshed ? Shape{box_mesh(size, static_cast<int>(material))} : Box{size};
        experiment.place(shape, material, pose * at({0, 0, z}));
      };
      slab(1, thickness, thickness / 2);
      slab(2, 10, -5);
      slab(3, 10, 5 + thickness);
      const Vec3d origin = pose.to_outer({1, 2, -3});
      const Vec3d direction = pose.rotation * Vec3d{std::sqrt(3), 0, 1};
      EXPECT_EQ(media_along(experiment, origin, -direction), (Numbers{2, 0}));
      experiment.sources = {beam(photons, origin, direction)};
      const Result result = experiment.run();
      const double passing = std::exp(-1);
      EXPECT_NEAR(result.count(Process::escaped), photons * passing,
                  4 * std::sqrt(photons * passing * (1 - passing)));
      EXPECT_EQ(result.count(Process::escaped) + result.count(Process::bulk_absorbed), photons);
      experiment.detector.materials[1].absorption_length.reset();
      EXPECT_EQ(media_along(experiment, origin, direction), (Numbers{2, 1, 3, 0}));
    }
  }
}

/// Light from the middle of `core`, through a coat of material 1 that is `thickness` thick.
void expect_coated(const Shape& core, const Shape& coat, const Transform& pose, double thickness) {
  Experiment experiment = with_media(2);
  experiment.place(core, 2, pose);
  experiment.place(coat, 1, pose);
  experiment.sources = {point(3000, pose.position)};
  const std::vector<double> paths = paths_in_layer(experiment);
  ASSERT_EQ(paths.size(), 3000);
  EXPECT_NEAR(*std::min_element(paths.begin(), paths.end()), thickness, 0.01 * thickness);
}

TEST(ThinLayers, ACoatOf150NanometresOnAFibre) {
  const Tube core{0.5, 2000}, coat{0.50015, 2000}, sleeve{0.50015, 2000, 0.5};
  for (const Transform& pose : {Transform{}, far_away}) {
    expect_coated(core, coat, pose, 150e-6);
    expect_coated(core, sleeve, pose, 150e-6);
    expect_coated(make_mesh(core), make_mesh(coat), pose, 150e-6);
    expect_coated(make_mesh(core), make_mesh(sleeve), pose, 150e-6);
  }
}

TEST(ThinLayers, ACoatOfAMicrometreOnABulb30MetresOut) {
  const Transform pose = at({0, 3e4, 0}, turned.rotation);
  expect_coated(Sphere{100}, Sphere{100.001}, pose, 1e-3);
  expect_coated(make_mesh(Sphere{100}), make_mesh(Sphere{100.001}), pose, 1e-3);
}

TEST(ThinLayers, ACoatThatAddsNextToNoVolume) {
  expect_coated(Sphere{2e4}, Sphere{2e4 + 1e-4}, {}, 1e-4);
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

TEST(Overlaps, AreWarnedOfAndGoToTheSmallerSolid) {
  const std::vector<std::pair<Shape, Transform>> intruders = {
      {Box{{6, 6, 6}}, at({5, 0, 0})},
      {Box{{8, 8, 10}}, at({8.5, 8.5, 0})},  // only a corner, with top and bottom flush
      {Sphere{3}, at({7.99, 1, 1})},
      {Tube{1, 30}, at({}, rotation_about({1, 1, 0}, 50))}};
  for (const Form form : forms) {
    for (const auto& [shape, placement] : intruders) {
      SCOPED_TRACE(testing::Message() << static_cast<int>(form) << ' ' << placement.position.x);
      AuditedScene scene(turned);
      scene.add(Box{{10, 10, 10}}, {}, form);
      scene.add(shape, placement, std::holds_alternative<Box>(shape) ? form : Form::exact);
      scene.add_source(point(1000, {3, 4, 0.5}));
      EXPECT_THAT(texts(scene.expect_no_faults(true).warnings),
                  ElementsAre(HasSubstr(" overlaps ")));
    }
  }
}

TEST(Overlaps, OfTwoSolidsInOneSpaceGoToTheLater) {
  Experiment experiment = with_media(2);
  experiment.place(box_mesh({10, 10, 10}), 1);
  experiment.place(Box{{10, 10, 10}}, 2);
  EXPECT_EQ(media_along(experiment, {-9, 1, 2}, {1, 0, 0}), (Numbers{0, 2, 0}));
  experiment.sources = {point(1)};
  EXPECT_THAT(texts(experiment.run().warnings), ElementsAre(HasSubstr("fills the same space")));
}

TEST(Overlaps, InterleavedWiresAreNone) {
  Experiment experiment = with_media(2);
  experiment.place(Wires{20, 20, 0.1, 4}, 1);
  experiment.place(Wires{20, 20, 0.1, 4, 0, 2}, 2);
  EXPECT_EQ(media_along(experiment, {1, 5, 0.01}, {0, 1, 0.001}), (Numbers{0, 2, 0, 1, 0, 2, 0}));
  experiment.sources = {point(1, {0, 0, 5})};
  EXPECT_EQ(experiment.run().warnings, Warnings{});
}

TEST(Bodies, OfOneMeshThatTouchAreOneSolid) {
  for (const Transform& pose : {Transform{}, turned}) {
    for (const Form form : {Form::mesh, Form::rounded}) {
      for (const bool declared : {false, true}) {
        SCOPED_TRACE(testing::Message() << static_cast<int>(form) << ' ' << pose.position.x);
        AuditedScene scene(pose);
        scene.add_bodies({{{10, 10, 10}, {}},
                          {{10, 10, 4}, {0, 0, 7}},
                          {{10, 10, 4}, {0, 0, 11}},
                          {{4, 6, 7}, {7, 1, 4}}},
                         form);
        if (declared) std::get<Solid>(scene.experiment.detector.items[0].content).outside = 0;
        scene.add(Sphere{2}, at({0, 0, 5}));
        scene.add_source(point(3000, {1, 2, -3}));
        scene.expect_no_faults();
      }
    }
  }
}

TEST(Bodies, OfOneMeshThatOverlapAreTheirUnion) {
  for (const Form form : {Form::mesh, Form::rounded}) {
    AuditedScene scene(turned);
    scene.add_bodies({{{10, 10, 10}, {}},
                      {{10, 10, 10}, {0, 0, 7}},
                      {{8, 6, 7}, {4, 1, 4}},
                      {{2, 2, 2}, {-2, -2, -2}}},
                     form);
    scene.add_source(point(3000, {1, 2, -3}));
    EXPECT_THAT(texts(scene.expect_no_faults(true).warnings),
                ElementsAre(HasSubstr("crosses itself")));
  }
}

TEST(Parts, WithinPartsShareOneMeshAndOneBvh) {
  const auto statistics = [](int copies) {
    Experiment experiment = with_media(1);
    experiment.place(make_mesh(Sphere{1}, 0.01), 1);
    Detector& detector = experiment.detector;
    for (const Vec3d& pitch : {Vec3d{3, 0, 0}, Vec3d{0, 3, 0}}) {
      detector.parts.push_back({"row", std::move(detector.items)});
      detector.items = {
          {"use", PartUse{static_cast<std::uint32_t>(detector.parts.size() - 1)}, {}}};
      for (int i = 0; i < copies; ++i) detector.items[0].placements.push_back(at(1.0 * i * pitch));
    }
    EXPECT_EQ(media_along(experiment, {-2, 3.1, 0.2}, {1, 0, 0}).size(), 2 * copies + 1);
    Warnings warnings;
    const Scene scene(detector, {}, warnings);
    EXPECT_EQ(scene.statistics().placed_triangles, scene.statistics().triangles * copies * copies);
    return std::pair(scene.statistics().bvhs, scene.data().tables.triangle_pairs.size());
  };
  EXPECT_EQ(statistics(2), statistics(10));
}

TEST(Sources, OnAFaceBelongWhereTheyShine) {
  for (const Transform& pose : {Transform{}, turned, far_away}) {
    Experiment experiment = with_media(2);
    experiment.place(Box{{10, 10, 10}}, 1, pose);
    experiment.place(box_mesh({10, 10, 10}), 2, pose * at({10, 0, 0}));
    const auto media = [&](double x, double sign) {
      return media_along(experiment, pose.to_outer({x, 1, 2}), pose.rotation * Vec3d{sign, 0.1, 0});
    };
    EXPECT_EQ(media(-5, 1), (Numbers{1, 2, 0}));
    EXPECT_EQ(media(-5, -1), (Numbers{0}));
    EXPECT_EQ(media(5, 1), (Numbers{2, 0}));
    EXPECT_EQ(media(5, -1), (Numbers{1, 0}));
    EXPECT_EQ(media(15, -1), (Numbers{2, 1, 0}));

    for (const Vec3d& position : {Vec3d{5, 1, 2}, {5, 5, 0}}) {
      experiment.sources = {point(1000, pose.to_outer(position))};
      EXPECT_THAT([&] { experiment.run(); },
                  testing::ThrowsMessage<InputError>(HasSubstr("depends on the side")));

      Experiment alike = experiment;
      for (Item& item : alike.detector.items) std::get<Solid>(item.content).inside = 0;
      const Result result = alike.run();
      EXPECT_EQ(result.count(Process::escaped), 1000);
      EXPECT_THAT(texts(result.warnings), ElementsAre(HasSubstr("lies on a face")));
    }
    experiment.sources = {point(1000, pose.to_outer({15, 5, 5}))};  // on an outer corner
    const Result result = experiment.run();
    EXPECT_EQ(result.count(Process::escaped), 1000);
    for (const PhotonState& end : result.final) ASSERT_EQ(end.material, 0);
  }
}

TEST(SetUp, FindsEveryContactInABundleOfSlantedFibres) {
  constexpr int side = 100;
  Experiment experiment = with_media(1);
  Item& fibres = experiment.place(Tube{0.5, 3000}, 1);
  fibres.placements.clear();
  for (int i = 0; i < side * side; ++i) {
    // Fibres touch in pairs.
    const int column = i % side, pair = column / 2, row = i / side;
    fibres.placements.push_back(turned * at({column + 0.01 * pair, 1.01 * row, 0}));
  }
  Warnings warnings;
  const Scene scene(experiment.detector, {}, warnings);
  EXPECT_EQ(warnings, Warnings{});
  for (const Sides& sides : scene.data().tables.sides) {
    ASSERT_EQ(sides.bits, 0);
    ASSERT_EQ(sides.contact_faces, face_bit(Tube::Prepared::wall));
  }
}

}  // namespace
}  // namespace aktis::test

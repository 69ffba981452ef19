// The media that photons meet in solids that touch, and in thin layers.
#include "geometry/scene/scene_data.hpp"
#include "tests/unit/geometry/navigation/support.hpp"

namespace aktis::test {
namespace {

using testing::ElementsAre;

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
    scene.add(Tube{8, 12, 5}, {}, first, 100);
    scene.add(Tube{5, 12}, at({}, rotation_about({0, 0, 1}, 17)), second, 50);
  });
}

TEST(Contact, ARodFlushWithARoundMother) {
  in_all_forms([](AuditedScene& scene, Form first, Form second) {
    scene.add(Tube{5, 12}, {}, first, 50);
    scene.add(Tube{5, 6}, at({0, 0, 1}), second, 80);
  });
}

TEST(Contact, CoarseFacetsWhoseCornersLieOnFineOnes) {
  AuditedScene scene;
  scene.add(Tube{8, 12, 5}, {}, Form::mesh, 128);
  scene.add(Tube{5, 12}, {}, Form::mesh, 64);
  scene.add_source(point(2000, {1, 1, 1}));
  scene.expect_no_faults();
}

TEST(Contact, ARealGapBesideFacetsStaysOpen) {
  Experiment experiment = with_media(2);
  experiment.place(Tube{50, 10}, 1);
  experiment.place(tessellate(Tube{50, 10}), 2, at({0, 0, 10.001}));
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
  // A rod that passes a bend's missing part, and ends within its bore.
  EXPECT_THAT(faces({{Tube{20, 2, 18, 0, 90}, {}}, {Box{{60, 1, 1}}, {-18, 10, 0}}}),
              ElementsAre(0, 0));
  const CsgSolid ring(torus(3, 1).tree), funnel(cone(2, 1, 4).tree);
  EXPECT_THAT(faces({{cube, {}}, {ring, {0, 0, 6}}}), ElementsAre(top, 0));
  EXPECT_THAT(faces({{cube, {}}, {ring, {0, 0, 6.00015}}}), ElementsAre(0, 0));
  EXPECT_THAT(faces({{Tube{2, 9}, {}}, {ring, {}}}), ElementsAre(wall, 0));
  EXPECT_THAT(faces({{Tube{2, 4}, {}}, {funnel, {0, 0, 4}}}), ElementsAre(top, 0));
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
    expect_coated(tessellate(core), tessellate(coat), pose, 150e-6);
    expect_coated(tessellate(core), tessellate(sleeve), pose, 150e-6);
  }
}

TEST(ThinLayers, ACoatOfAMicrometreOnABulb30MetresOut) {
  const Transform pose = at({0, 3e4, 0}, turned.rotation);
  expect_coated(Sphere{100}, Sphere{100.001}, pose, 1e-3);
  expect_coated(tessellate(Sphere{100}), tessellate(Sphere{100.001}), pose, 1e-3);
}

TEST(ThinLayers, ACoatThatAddsNextToNoVolume) {
  expect_coated(Sphere{2e4}, Sphere{2e4 + 1e-4}, {}, 1e-4);
}

}  // namespace
}  // namespace aktis::test

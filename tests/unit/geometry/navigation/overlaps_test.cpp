// Solids and bodies that overlap, sources on faces, and the set-up of many copies.
#include "geometry/scene/scene_data.hpp"
#include "tests/unit/geometry/navigation/support.hpp"

namespace aktis::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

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
    experiment.place(tessellate(Sphere{1}, 32), 1);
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

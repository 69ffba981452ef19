// Solids on top of each other are refused, and other overlaps are not.
#include <gmock/gmock.h>

#include "geometry/scene/scene_data.hpp"
#include "geometry/shapes/shape.hpp"
#include "tests/support/audited_scene.hpp"
#include "tests/support/warnings.hpp"

namespace aktis::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

/// Rings of 20 about the z axis, of copies whose own z axes point away from it.
std::vector<Transform> rings(int count, double radius, double pitch) {
  std::vector<Transform> placements;
  for (int i = 0; i < count; ++i) {
    const int ring = i / 20;
    const Rotation<double> turn = rotation_about({0, 0, 1}, 18.0 * i);
    placements.push_back(
        at(turn * Vec3d{radius, 0, pitch * ring}, turn * rotation_about({0, 1, 0}, 90)));
  }
  return placements;
}

Warnings warnings_of(const Experiment& experiment) {
  Warnings warnings;
  const Scene scene(experiment.detector, {}, warnings);
  return warnings;
}

TEST(StackedSolids, OfALayoutInMetresAreRefusedForAnyShapeAndCount) {
  const std::vector<Shape> shapes = {Sphere{80}, Box{{60, 60, 1}}, Tube{30, 200},
                                     tessellate(Sphere{80}, 24), square(60)};
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    for (const int count : {2, 20'000}) {
      SCOPED_TRACE(testing::Message() << "shape " << i << " times " << count);
      Experiment experiment;
      Item& item = experiment.place(shapes[i], 0);
      if (i == 4) std::get<Solid>(item.content).outside = 0;
      item.placements = rings(count, 0.9, 0.25);
      EXPECT_THAT([&] { warnings_of(experiment); },
                  ThrowsMessage<InputError>(
                      AllOf(HasSubstr("on top of each other"), HasSubstr("in metres"))));
    }
  }
}

TEST(StackedSolids, NameTheItemWhosePlacementsAreAtFault) {
  Experiment experiment;
  experiment.place(Box{{5, 5, 5}}, 0).placements = {at({}), at({10, 0, 0})};
  Detector& detector = experiment.detector;
  detector.parts = {{"pair", detector.items}};
  detector.items = {{"apart", PartUse{0}, {at({0, 50, 0}), at({0, 90, 0})}},
                    {"stacked", PartUse{0}, {at({}), at({0, 0.04, 0}), at({0, 0.08, 0})}}};
  EXPECT_THAT([&] { warnings_of(experiment); },
              ThrowsMessage<InputError>(
                  AllOf(StartsWith("stacked: "), HasSubstr("5 mm long, but only 0.0"))));
}

TEST(StackedSolids, OfSeparateItemsAreRefusedAboveSixteen) {
  Experiment experiment;
  for (const Transform& placement : rings(16, 0.9, 0)) experiment.place(Sphere{80}, 0, placement);
  EXPECT_THAT(texts(warnings_of(experiment)), testing::Contains(HasSubstr(" overlaps ")));
  experiment.place(Sphere{80}, 0);
  EXPECT_THAT([&] { warnings_of(experiment); },
              ThrowsMessage<InputError>(HasSubstr("more than 16 solids lie on top")));
}

TEST(StackedSolids, AreNotSpokesLatticesOrAStrayCopy) {
  std::vector<Transform> lattice;
  for (int i = 0; i < 30; ++i) {
    lattice.push_back(at({0, 3.0 * i - 45, 0}, rotation_about({0, 1, 0}, 90)));
    lattice.push_back(at({3.0 * i - 45, 0, 0}, rotation_about({1, 0, 0}, 90)));
  }
  const std::vector<Transform> repeated = {at({1, 2, 3}), at({1, 2, 3})};
  const std::vector<Transform> stray = {at({}), at({9, 0, 0}), at({18, 0, 0}), at({18.1, 0, 0})};
  for (const std::vector<Transform>& placements :
       {rings(20, 49, 0), rings(10, 0, 0), lattice, repeated, stray}) {
    Experiment experiment;
    experiment.place(Box{{2, 2, 100}}, 0).placements = placements;
    EXPECT_THAT(texts(warnings_of(experiment)),
                ElementsAre(HasSubstr("the space that they share")));
  }
}

TEST(StackedSolids, FromAMoveLeaveTheSceneUnchanged) {
  Experiment experiment;
  experiment.place(Sphere{10}, 0).placements = {at({}), at({300, 0, 0})};
  Warnings warnings;
  Scene scene(experiment.detector, {}, warnings);
  EXPECT_THROW(scene.move({{0, 1, at({0.3, 0, 0})}}, warnings), InputError);
  EXPECT_EQ(scene.data().expansion.to_world(1).position.x, 300);
  EXPECT_EQ(scene.data().world.upper.x, 311);
  EXPECT_EQ(scene.data().tables.volumes.size(), 3U);
}

}  // namespace
}  // namespace aktis::test

// Whole simulations of curved mirrors, fibres and thin layers, against closed forms.
#include <gtest/gtest.h>

#include "geometry/shapes/profiles/round_solids.hpp"
#include "tests/support/audited_scene.hpp"

namespace aktis::test {
namespace {

constexpr Keep curved_tracks{false, true, true};
const Transform curved_pose = at({300, -200, 100}, rotation_about({1, 2, 3}, 40));

CsgNode cut_from(CsgNode whole, CsgNode taken) {
  return {Boolean{Operation::subtract, {std::move(whole), std::move(taken)}}};
}

/// The most by which light misses a point after its first reflection, which all of it must make.
double largest_miss(Experiment experiment, const CsgNode& mirror, const Vec3d& focus) {
  experiment.place(CsgSolid(mirror), 0, curved_pose, experiment.add(coating(0, 0, 0, 1)));
  experiment.settings.max_steps = 1;
  double most = 0;
  for (const PhotonState& state : experiment.run().final) {
    EXPECT_NE(state.flags & flag(Process::specular), 0);
    const Vec3d to_focus = curved_pose.to_outer(focus) - state.position;
    most = std::max(most, norm(cross(to_focus, cast<double>(state.direction))));
  }
  return most;
}

TEST(CurvedOptics, AParaboloidFocusesToAMillionthOfItsDiameter) {
  Experiment experiment;
  experiment.sources = {
      beam(5000, curved_pose.to_outer({0, 0, 600}), curved_pose.rotation * Vec3d{0, 0, -1})};
  experiment.sources[0].kind = DiscOrCone{999};
  Contour dish = polyline({{0, 0}, {0, -10}, {1000, -10}, {1000, 500}});
  dish.push_back(bezier_arc({1000, 500}, {500, 0}, {0, 0}, 1));
  EXPECT_LT(largest_miss(experiment, {Revolved{{dish}}}, {0, 0, 500}), 1e-6 * 2000);
}

TEST(CurvedOptics, AnEllipsoidFocusesToAMillionthOfItsLength) {
  Experiment experiment;
  experiment.sources = {point(5000, curved_pose.to_outer({-600, 0, 0}))};
  const CsgNode cavity =
      cut_from(as_operand(Box{{2100, 1700, 1700}}), make_ellipsoid({1000, 800, 800}));
  EXPECT_LT(largest_miss(experiment, cavity, {600, 0, 0}), 1e-6 * 2000);
}

// An independent tracer of exact tori gives 7.85 +- 0.13%, and Geant4 7.83 +- 0.18%. A straight
// fibre traps 8.7%.
TEST(CurvedOptics, ABentDoubleCladFibreTrapsWhatExactToriDo) {
  Experiment experiment(clear(1.42));
  const Rotation<double> along_y = rotation_about({1, 0, 0}, 90);
  for (const auto& [radius, index] : {std::pair{0.5, 1.42}, {0.47, 1.49}, {0.44, 1.59}}) {
    const std::uint32_t medium = experiment.add(clear(index));
    experiment.place(CsgSolid(make_torus(30, radius, {0, 180})), medium);
    for (const double x : {-30, 30}) {
      experiment.place(Tube{radius, 40}, medium, at({x, -20, 0}, along_y));
    }
  }
  const std::uint32_t silicon = experiment.add(clear(1.59));
  experiment.place(Box{{1, 1, 1}}, silicon, at({-30, -40.5, 0}), experiment.add(coating(1)));
  experiment.place(Box{{1.2, 1, 1.2}}, silicon, at({30, -40.5, 0}), experiment.add(coating(0, 1)));
  constexpr std::uint64_t photons = 30'000;
  experiment.sources = {beam(photons, {30, -35, 0}, {0, 1, 0})};
  experiment.sources[0].kind = DiscOrCone{0.4399, 90};
  experiment.settings.max_steps = 20'000;
  const Result result = experiment.run({});
  EXPECT_EQ(result.count(Process::lost), 0);
  // The lamp fills one hemisphere. The margin is three standard deviations of the difference.
  EXPECT_NEAR(0.5 * result.count(Process::detected) / photons, 0.0784, 0.0045);
}

/// Solids around the origin whose faces have moved out by `d`, primitives among them.
std::vector<Shape> offset_solids(double d) {
  CsgNode ring = make_torus(100, 30 + d);
  ring.placement.shift = {100, 0, 0};
  const CsgNode cap = as_operand(Sphere{100 + d}), half = as_operand(Box{{300, 300, 100 + 2 * d}});
  return {Sphere{100 + d}, CsgSolid(make_ellipsoid({100 + d, 100 + d, 100 + d})),
          CsgSolid(make_cone({100 + 2 * d, 25 + d / 2, 100 + 2 * d})), CsgSolid(ring),
          CsgSolid(CsgNode{Boolean{Operation::intersect, {cap, half}}})};
}

/// Light from within a core must pass through a layer around it, for no less than its thickness.
void expect_layer_is_crossed(const Shape& core, const Shape& around, bool is_gap,
                             double thickness) {
  Experiment experiment;
  const std::uint32_t glass = experiment.add(clear(1)), other = experiment.add(clear(1));
  experiment.place(core, glass, curved_pose);
  experiment.place(around, other, curved_pose);
  experiment.sources = {point(200, curved_pose.to_outer({3, 2, 1}))};
  const Result result = experiment.run(curved_tracks);
  EXPECT_EQ(result.warnings, Warnings{});
  EXPECT_EQ(result.count(Process::escaped), 200);
  for (std::size_t i = 1; i + 1 < result.points.size(); ++i) {
    const PhotonState& state = result.points[i];
    if (state.steps != 1) continue;
    ASSERT_EQ(state.material, is_gap ? 0 : other);
    ASSERT_GT(norm(result.points[i + 1].position - state.position), 0.999 * thickness);
  }
}

TEST(CurvedOptics, ACoatOf150NanometresAndAGapOf4MicrometresAreKept) {
  constexpr double coat = 150e-6, gap = 4e-3;
  const std::vector<Shape> cores = offset_solids(0), coated = offset_solids(coat);
  const std::vector<Shape> holes = offset_solids(gap);
  for (std::size_t i = 0; i < cores.size(); ++i) {
    // The two forms of the sphere are also paired with each other.
    for (const std::size_t k : i < 2 ? std::vector<std::size_t>{0, 1} : std::vector{i}) {
      SCOPED_TRACE(testing::Message() << "core " << i << " in " << k);
      const CsgSolid shell(cut_from(as_operand(coated[k]), as_operand(cores[k])));
      const CsgSolid block(cut_from(as_operand(Box{{500, 500, 500}}), as_operand(holes[k])));
      expect_layer_is_crossed(cores[i], coated[k], false, coat);
      expect_layer_is_crossed(cores[i], shell, false, coat);
      expect_layer_is_crossed(cores[i], block, true, gap);
    }
  }
}

}  // namespace
}  // namespace aktis::test

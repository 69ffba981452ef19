// Crowds of wires and bent fibres, against an exact test of every one of them.
#include <gtest/gtest.h>

#include "geometry/navigation/navigator.hpp"
#include "geometry/scene/locate.hpp"
#include "tests/support/hierarchy_experiment.hpp"

namespace aktis::test {
namespace {

struct FirstTube {
  std::uint32_t volume = none;
  double distance = FirstHit::far;
  int robust_steps = 0;
};

FirstTube by_testing_all(const SceneData& scene, const Ray& ray) {
  FirstTube first;
  for (std::uint32_t i = 0; i < scene.expansion.solids.size(); ++i) {
    if (!std::holds_alternative<Tube>(scene.body(i).shape())) continue;
    const Transform& to_world = scene.expansion.to_world(i);
    FirstHit hit{to_world.to_local(ray.origin),
                 unrotate(to_world.rotation, cast<double>(ray.direction)), 0, 1e-13};
    scene.body(i).primitive()->intersect(hit);
    if (hit.t < first.distance) first = {i + 1, hit.t};
  }
  return first;
}

/// Follows the ray from volume to volume, as transport does.
FirstTube by_navigating(const SceneData& scene, Ray ray) {
  const GeometryView geometry = scene.host_view();
  FirstTube first;
  double travelled = 0;
  for (std::uint32_t volume = locate(scene, ray.origin, {}).volume;;) {
    HitCandidate face;
    const BoundaryCrossing crossing =
        trace_segment(geometry, ray, volume, geometry.volumes[volume].medium, 1e9, face);
    if (crossing.kind != BoundaryCrossing::Kind::boundary &&
        crossing.kind != BoundaryCrossing::Kind::graze) {
      EXPECT_EQ(crossing.kind, BoundaryCrossing::Kind::escape);
      return first;
    }
    volume = crossing.volume;
    if (std::holds_alternative<Tube>(scene.body(volume - 1).shape()))
      return {volume, travelled + crossing.before, first.robust_steps};
    first.robust_steps += face.instance == none ? 1 : 0;
    travelled += crossing.after;
    ray.origin = ray.at(crossing.after);
  }
}

FirstTube expect_first_tube(const Scene& scene, const Vec3d& origin, const Vec3d& target) {
  const Ray ray{origin, cast<float>(normalized(target - origin))};
  // The direction is rounded, so the ray starts where it must to pass through the target.
  const Ray aimed{fma(-norm(target - origin), cast<double>(ray.direction), target), ray.direction};
  const FirstTube expected = by_testing_all(scene.data(), aimed),
                  found = by_navigating(scene.data(), aimed);
  EXPECT_EQ(found.volume, expected.volume);
  EXPECT_NEAR(found.distance, expected.distance, 1e-6);
  return found;
}

/// Two modules, each a stack of two boxes that are just as thick as their slanted wires.
TEST(Wires, ThatAreTangentToTheirPlaneStopRaysAndLeaveItsFacesMapped) {
  constexpr double radius = 0.1, pitch = 1;
  for (int seed = 0; seed < 3 && !HasFailure(); ++seed) {
    Rng rng(seed);
    HierarchyExperiment t(Box{{400, 400, 400}});
    const Transform pose = seed == 0 ? Transform{} : Transform{rng.rotation(), rng.within(1000)};
    t.hierarchy().physical[0].copies[0].placement = pose;
    const auto module = t.add_volume(0, Box{{80, 80, 4 * radius}}, {});
    t.hierarchy().physical[module].copies = {{module, {}, 0}, {module, at({80, 0, 0}), 1}};
    const auto slant = [](int side) { return at({}, rotation_about({0, 0, 1}, 35 * side)); };
    for (const int side : {-1, 1}) {
      const auto plane = t.add_volume(module, Box{{80, 80, 2 * radius}}, at({0, 0, side * radius}));
      for (int k = -20; k <= 20; ++k) {
        t.add_volume(plane, Tube{radius, 40},
                     slant(side) * at({k * pitch, 0, 0}, rotation_about({1, 0, 0}, 90)));
      }
    }
    Warnings warnings;
    const Scene scene = t.scene(warnings);
    EXPECT_FALSE(scene.data().tables.node_axes.empty());
    int robust_steps = 0, hits = 0;
    for (int i = 0; i < 2000 && !HasFailure(); ++i) {
      const int side = i % 2 == 0 ? 1 : -1;
      const Vec3d shift{i % 4 < 2 ? 0. : 80., 0, 0};
      // Every other pair of rays meets a face where a wire is within a few bump distances of it.
      const bool near_wire = i % 8 < 4;
      const double across =
          near_wire ? rng.below(9) * pitch + rng.between(-3e-5, 3e-5) : rng.between(-25, 25);
      const Vec3d target = shift + slant(side).to_outer({across, rng.between(-15, 15),
                                                         side * 2 * radius * rng.below(2)});
      const Vec3d origin =
          target + Vec3d{rng.between(-9, 9), rng.between(-9, 9), rng.below(2) == 0 ? 5. : -5.};
      const FirstTube found =
          expect_first_tube(scene, pose.to_outer(origin), pose.to_outer(target));
      robust_steps += near_wire ? 0 : found.robust_steps;
      hits += found.volume != none ? 1 : 0;
    }
    EXPECT_GT(hits, 1000);
    EXPECT_LT(robust_steps, 10);
  }
}

TEST(BentFibres, InAFanAreHitInOrder) {
  Rng rng(1);
  HierarchyExperiment t(Box{{400, 400, 400}});
  for (int k = 0; k < 60; ++k) {
    t.add_volume(
        0, Tube{50.5, 1, 49.5, -20, 60. + 4 * k},
        at({}, rotation_about({0, 0, 1}, 6 * k)) * at({70, 0, 0}, rotation_about({1, 0, 0}, 90)));
  }
  Warnings warnings;
  const Scene scene = t.scene(warnings);
  EXPECT_GT(scene.statistics().nodes, 600U);
  int hits = 0;
  for (int i = 0; i < 2000 && !HasFailure(); ++i) {
    const Vec3d origin = 190. * normalized(rng.within(1));
    hits += expect_first_tube(scene, origin, rng.within(100)).volume != none ? 1 : 0;
  }
  EXPECT_GT(hits, 300);
}

}  // namespace
}  // namespace aktis::test

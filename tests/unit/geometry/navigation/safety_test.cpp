// The safety distances and entry grids that shorten a search, against the robust path, which uses
// none.
#include <gtest/gtest.h>

#include "geometry/navigation/navigator.hpp"
#include "geometry/scene/acceleration/bottom_level.hpp"
#include "geometry/scene/locate.hpp"
#include "geometry/shapes/shape.hpp"
#include "tests/support/audited_scene.hpp"

namespace aktis::test {
namespace {

Scene scene_of(const Experiment& experiment) {
  Warnings warnings;
  return {experiment.detector, {}, warnings};
}

/// A ball with bumps and dents, all of which can be seen from its middle.
Mesh bumpy_ball(double radius, int segments = 24, double bumps = 0.08) {
  Mesh mesh = tessellate(Sphere{radius}, segments);
  for (Vec3d& v : mesh.vertices) v = (1 + bumps * std::sin(5 * (v.x + 2 * v.z) / radius)) * v;
  return mesh;
}

/// As the transport kernel searches, but with a pause after every move.
RaySegment search_with_pauses(const GeometryView& geometry, const Ray& ray, const Volume& volume,
                              float length) {
  RaySegment segment = RaySegment::before_search({}, safety_distances(volume, ray), length);
  TraversalStack stack;
  HitSearch<true> search;
  search.begin(geometry, volume, ray, segment, stack);
  for (;;) {
    search = HitSearch<true>(search.pause(0));
    search.skip_distant_boundary();
    if (search.traversal.done()) return segment;
    search.change_frame(geometry, ray, stack);
    if (search.traversal.at_node()) {
      search.traversal.visit_node(geometry, stack);
    } else if (search.traversal.at_leaf()) {
      search.test_leaf(geometry, ray, segment);
      search.traversal.pop(search.traversal.peek(stack));
    }
  }
}

struct Counts {
  int clear = 0, hits = 0;
};

/// Compares the fast path with the robust one, and returns what the robust one finds.
BoundaryCrossing expect_same(const GeometryView& geometry, const Ray& ray,
                             const PointLocation& from, float length, Counts& counts) {
  const BoundaryCrossing robust =
      find_crossing_robustly(geometry, ray, from.volume, from.medium, 0, length);
  const Volume& volume = geometry.volumes[from.volume];
  if (safety_distances(volume, ray).is_clear(length)) {
    ++counts.clear;
    EXPECT_EQ(robust.kind, BoundaryCrossing::Kind::none);
  }
  TraversalStack stack;
  for (const RaySegment& segment :
       {search_segment<true>(geometry, ray, from.volume, length, {}, stack),
        search_with_pauses(geometry, ray, volume, length)}) {
    BoundaryCrossing fast;
    if (!resolve_hit<true>(geometry, segment, ray, from.volume, from.medium, fast)) continue;
    EXPECT_EQ(fast.kind, robust.kind);
    if (fast.kind == BoundaryCrossing::Kind::none) continue;
    ++counts.hits;
    EXPECT_EQ(std::pair(fast.solid, fast.volume), std::pair(robust.solid, robust.volume));
    EXPECT_NEAR(fast.before, robust.before, 1e-6);
  }
  return robust;
}

/// Compares rays that wander from the origin of `pose`, from face to face and often at grazing
/// angles. Returns how many segments needed no search.
int expect_same_everywhere(const Scene& scene, const Transform& pose, Rng& rng) {
  const GeometryView geometry = scene.data().host_view();
  Counts counts;
  for (int track = 0; track < 300 && !testing::Test::HasFailure(); ++track) {
    PointLocation here = locate(scene.data(), pose.to_outer(rng.within(8)), {});
    Vec3d direction = rng.within(1);
    for (int step = 0; step < 20 && here.volume != world_volume; ++step) {
      const Ray ray{here.position, cast<float>(normalized(direction))};
      const auto length = static_cast<float>(rng.below(2) == 0 ? rng.between(0, 40) : 1e4);
      const BoundaryCrossing crossing = expect_same(geometry, ray, here, length, counts);
      direction = rng.within(1);
      if (crossing.kind == BoundaryCrossing::Kind::none) {
        here.position = ray.at(length);
        continue;
      }
      const bool passes = crossing.volume != world_volume && rng.below(2) == 0;
      here = passes ? PointLocation{ray.at(crossing.after), crossing.volume, crossing.medium}
                    : PointLocation{ray.at(crossing.before), here.volume, here.medium};
      const Vec3d normal = (passes ? -1.0 : 1.0) * cast<double>(crossing.normal);
      const double rise = std::pow(10, rng.between(-4, 1));
      direction = fma(rise - dot(direction, normal), normal, direction);
    }
  }
  EXPECT_GT(counts.hits, 4000);
  return counts.clear;
}

TEST(InscribedBounds, LieBehindThePlanesOfAllFaces) {
  const Shape mesh = box_mesh({2, 4, 6}, 3), ring = tessellate(Tube{13, 6, 7});
  const Body brick(mesh, 16, {});
  EXPECT_NEAR(inscribed_radius(brick, {}), 1, 1e-14);
  EXPECT_NEAR(inscribed_radius(brick, {0.25, 0, 2.5}), 0.5, 1e-14);
  EXPECT_EQ(inscribed_radius(brick, {2, 0, 0}), 0);
  EXPECT_NEAR(outer_radius(brick, {}), std::sqrt(14), 1e-14);
  EXPECT_EQ(inscribed_radius(Body(ring, 16, {}), {}), 0);
}

TEST(InscribedBounds, StayWithinAWallThatIsLongAndNearlyStraight) {
  const Shape egg = CsgSolid(ellipsoid({2, 2, 60}).tree);
  const Body body(egg, 16, {});
  for (int z = 1; z < 50; ++z) {
    const double to_wall = 2 * std::sqrt(1 - z * z / (60.0 * 60 - 2 * 2));
    EXPECT_LE(inscribed_radius(body, {0, 0, 1.0 * z}), to_wall) << z;
  }
}

TEST(InscribedBounds, FillAnUprightBox) {
  for (const Shape& shape : {Shape{Box{{20, 60, 200}}}, Shape{box_mesh({20, 60, 200}, 2)}}) {
    Experiment experiment;
    experiment.place(shape, experiment.add(clear(1.5)), at({5, 0, 0}));
    const Scene scene = scene_of(experiment);
    const SafetyDistances safety =
        safety_distances(scene.data().tables.volumes[1], {{14, 29, -99}, {0, 0, 1}});
    EXPECT_LT(safety.boundary, 199);
    EXPECT_GT(safety.boundary, 198.99);
    EXPECT_TRUE(safety.is_clear(198));
  }
}

TEST(SafetyDistances, HideNoFace) {
  Rng rng(11);
  const Shape vessels[] = {Box{{90, 70, 120}}, box_mesh({90, 70, 120}, 2),
                           Sphere{50},         Tube{45, 100},
                           bumpy_ball(50),     Tube{60, 90, 2}};
  for (const Shape& vessel : vessels) {
    for (const Transform& pose : {Transform{}, at(rng.within(1e4), rng.rotation())}) {
      Experiment experiment;
      const std::uint32_t glass = experiment.add(clear(1.5));
      experiment.place(vessel, glass, pose);
      experiment.place(bumpy_ball(9), glass, pose * at({20, 0, 5}, rng.rotation()));
      experiment.place(tessellate(Sphere{6}, 16), glass, pose * at({20, 0, 5}));
      experiment.place(CsgSolid(torus(6, 2).tree), glass, pose * at({-15, 12, 0}, rng.rotation()));
      experiment.place(Sphere{4}, glass, pose * at({0, -20, -10}));
      const int safe_segments = expect_same_everywhere(scene_of(experiment), pose, rng);
      const Tube* tube = std::get_if<Tube>(&vessel);
      const bool has_inscribed_bound = tube == nullptr || tube->inner_radius == 0;
      EXPECT_EQ(safe_segments > 20, has_inscribed_bound) << safe_segments;
    }
  }
}

TEST(SafetyDistances, HideNoDaughterThatSharesItsMothersBvh) {
  Experiment experiment;
  const std::uint32_t glass = experiment.add(clear(1.5));
  experiment.place(tessellate(Sphere{50}, 24), glass);
  Mesh aside;
  append(aside, bumpy_ball(10), at({25, 0, 0}));
  experiment.place(aside, glass);
  const Transform pose = at({3, 4, 5}, rotation_about({1, 2, 3}, 40));
  Detector& detector = experiment.detector;
  detector.parts.push_back({"bulb", std::exchange(detector.items, {})});
  detector.items.push_back({"bulb", PartUse{0}, {pose}});
  const Scene scene = scene_of(experiment);
  ASSERT_EQ(scene.data().tables.volumes[1].contents.target(), LinkTarget::nothing);
  Rng rng(12);
  EXPECT_GT(expect_same_everywhere(scene, pose, rng), 20);
}

TEST(EntryGrids, HideNoFace) {
  Rng rng(13);
  for (const Transform& pose : {Transform{}, at(rng.within(1e3), rng.rotation())}) {
    Experiment experiment;
    const std::uint32_t glass = experiment.add(clear(1.5));
    experiment.place(bumpy_ball(50, 160, 0.001), glass, pose);
    experiment.place(tessellate(Sphere{30}, 96), glass, pose * at({5, 0, 5}, rng.rotation()));
    const Scene scene = scene_of(experiment);
    for (const Instance& instance : scene.data().tables.instances) {
      ASSERT_GT(instance.entry_grid.side, 0U);
    }
    expect_same_everywhere(scene, pose, rng);
  }
}

/// Such rays hit the shell farthest from the middle of their span within it, and so in another
/// cell.
TEST(EntryGrids, HideNoFaceFromRaysThatCrossAtASlant) {
  Experiment experiment;
  const std::uint32_t glass = experiment.add(clear(1.5));
  experiment.place(bumpy_ball(50, 160, 0.001), glass);
  const Scene scene = scene_of(experiment);
  Rng rng(14);
  Counts counts;
  for (int i = 0; i < 20000 && !HasFailure(); ++i) {
    const Vec3d out = normalized(rng.within(1));
    const Vec3d direction = fma(rng.between(0.15, 0.5), out, normalized(cross(out, rng.within(1))));
    const Ray ray{49.5 * out, cast<float>(normalized(direction))};
    expect_same(scene.data().host_view(), ray, {ray.origin, 1, glass}, 1e3, counts);
  }
  EXPECT_GT(counts.hits, 39000);
}

}  // namespace
}  // namespace aktis::test

// Rays through random CSG solids, against the points that their trees hold.
#include <gtest/gtest.h>

#include "tests/unit/geometry/csg/random_trees.hpp"

namespace aktis::test {
namespace {

void expect_right_sides(RandomTree& random, const ReferenceSolid& reference, double tolerance) {
  const CsgSolid solid(reference.node);
  std::optional<Scene> scene;
  if (!solid.is_empty()) scene = lone_solid(solid, 20);
  for (int i = 0; i < 200; ++i) {
    const Ray ray = random.ray();
    const std::vector<RayLeg> legs =
        scene ? follow_ray(*scene, ray, [&] { return i % 2 == 0 && random.coin(); })
              : std::vector<RayLeg>{{ray, false, {{}, 0, 0, none, none, none, {}, 30}}};
    ASSERT_EQ(first_wrong_side(legs, reference, tolerance), "") << "ray " << i;
  }
}

void try_random_trees(Alignment alignment, double tolerance) {
  for (int seed = 0; seed < seed_count(40); ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    RandomTree random(alignment, seed);
    expect_right_sides(random, random.tree(1 + seed % 6), tolerance);
  }
}

TEST(RandomCsg, PlacedAtRandom) { try_random_trees(Alignment::random, 1e-9); }
TEST(RandomCsg, OnAGrid) { try_random_trees(Alignment::exact, 1e-6); }
TEST(RandomCsg, OnATurnedGrid) { try_random_trees(Alignment::turned, 1e-6); }
TEST(RandomCsg, NearlyOnAGrid) { try_random_trees(Alignment::perturbed, 1e-5); }
TEST(RandomCsg, WithMeshesOfFloats) { try_random_trees(Alignment::rounded, 1e-4); }
TEST(RandomCsg, WithHugeOperands) { try_random_trees(Alignment::huge, 1e-5); }

TEST(RandomCsg, SeventyThreeDeep) {
  for (int seed = 0; seed < seed_count(40) / 40; ++seed) {
    SCOPED_TRACE(testing::Message() << "seed " << seed);
    RandomTree random(seed % 2 == 0 ? Alignment::exact : Alignment::random, seed);
    expect_right_sides(random, random.chain(73), 1e-6);
  }
}

}  // namespace
}  // namespace aktis::test

// Triangle pairs that have several boxes in a BVH.
#include "geometry/scene/acceleration/bottom_level.hpp"

#include <gtest/gtest.h>

#include "geometry/navigation/navigator.hpp"
#include "geometry/scene/scene_data.hpp"
#include "geometry/shapes/shape.hpp"
#include "tests/support/audited_scene.hpp"

namespace aktis::test {
namespace {

const Transform slanted = at({}, rotation_about({1, -1, 0.3}, 50));

/// A rod of long triangle pairs that lies diagonally in its mesh, beside many small ones.
Mesh rod_and_bead() {
  Mesh mesh;
  append(mesh, tessellate(Tube{5, 400}, 12), slanted);
  append(mesh, tessellate(Sphere{5}, 32), at({0, 0, 300}));
  return mesh;
}

SplitPieces pieces_of(const Facets& facets) {
  return split_triangle_pairs(facets.bvh(), [&](std::uint32_t pair) {
    return ExactTrianglePair{facets.corner(pair, 0), facets.corner(pair, 1), facets.corner(pair, 2),
                             facets.corner(pair, 3)};
  });
}

TEST(SpatialSplits, CoverEachTrianglePairWithFewBoxes) {
  const Facets facets(rod_and_bead(), false);
  const SplitPieces pieces = pieces_of(facets);
  ASSERT_GT(pieces.boxes.size(), facets.size());
  EXPECT_LT(pieces.boxes.size(), 2 * facets.size());
  Rng rng(1);
  for (std::uint32_t pair = 0; pair < facets.size(); ++pair) {
    for (int i = 0; i < 200; ++i) {
      const Triangle t = facets.triangle(pair, i % facets.triangle_count(pair));
      const Vec3d on_edge = fma(rng.between(0, 1), t.corner[1] - t.corner[0], t.corner[0]);
      const Vec3d point = fma(rng.between(0, 1), t.corner[2] - on_edge, on_edge);
      double nearest = Bounds::huge;
      for (std::size_t k = 0; k < pieces.boxes.size(); ++k) {
        if (pieces.triangle_pairs[k] == pair)
          nearest = std::min(nearest, pieces.boxes[k].distance(point));
      }
      ASSERT_LT(nearest, 1e-12) << pair;
    }
  }
}

TEST(SpatialSplits, LeaveAnEvenMeshAlone) {
  EXPECT_TRUE(pieces_of(Facets(tessellate(Sphere{5}, 32), false)).boxes.empty());
  EXPECT_TRUE(pieces_of(Facets(box_mesh({1, 20, 400}), false)).boxes.empty());
}

Scene scene_of_rod() {
  Experiment experiment;
  experiment.place(rod_and_bead(), experiment.add(clear(1.5)));
  Warnings warnings;
  return {experiment.detector, {}, warnings};
}

/// It runs nearly along the rod, and so passes through several boxes of the triangle pairs that it
/// meets.
Ray towards_rod(Rng& rng) {
  const Vec3d origin = slanted.to_outer(Vec3d{12, 0, -150} + rng.within(2));
  const Vec3d way = slanted.to_outer({0, 0, rng.between(0, 150)}) - origin;
  return {origin, cast<float>(normalized(way))};
}

TEST(SpatialSplits, DoNotMakeATrianglePairCompeteWithItself) {
  const Scene scene = scene_of_rod();
  const GeometryView geometry = scene.data().host_view();
  Rng rng(2);
  int unresolved = 0;
  for (int i = 0; i < 1000; ++i) {
    const Ray ray = towards_rod(rng);
    TraversalStack stack;
    const RaySegment segment = search_segment<false>(geometry, ray, world_volume, 1e3, {}, stack);
    BoundaryCrossing crossing;
    if (resolve_hit<false>(geometry, segment, ray, world_volume, 0, crossing)) {
      // It stops between the rod's inscribed and circumscribed cylinders.
      const Vec3d local = slanted.to_local(ray.at(crossing.before));
      EXPECT_NEAR(std::hypot(local.x, local.y), 4.915, 0.086) << i;
    } else {
      ++unresolved;
    }
  }
  EXPECT_LT(unresolved, 20);
}

TEST(SpatialSplits, DoNotMakeACrossingCountTwice) {
  const Scene scene = scene_of_rod();
  Rng rng(3);
  for (int i = 0; i < 1000; ++i) {
    const Ray ray = towards_rod(rng);
    Winding winding;
    is_inside_solid(scene.data().host_view(), 1, ray, 0, nullptr, winding);
    ASSERT_EQ(winding.turns, 0) << i;
  }
}

}  // namespace
}  // namespace aktis::test

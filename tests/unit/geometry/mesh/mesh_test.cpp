#include <gtest/gtest.h>

#include <random>

#include "core/math/transform.hpp"
#include "geometry/mesh/polygon.hpp"
#include "geometry/mesh/repair.hpp"
#include "geometry/mesh/topology.hpp"
#include "tests/support/box_meshes.hpp"

namespace aktis::test {
namespace {

Mesh welded(Mesh mesh) {
  weld_equal_vertices(mesh);
  return mesh;
}

/// Welds and orients `mesh`, which must then be closed.
double oriented_volume(Mesh mesh) {
  weld_equal_vertices(mesh);
  orient_outwards(mesh);
  EXPECT_TRUE(topology(mesh).closed);
  return signed_volume(mesh);
}

TEST(Topology, MeasuresABoxFarFromTheOrigin) {
  const Mesh mesh = box({1e8, 1e8, 1e8}, {1e8 + 1, 1e8 + 2, 1e8 + 3});
  EXPECT_TRUE(topology(mesh).closed);
  EXPECT_EQ(area(mesh), 22);
  EXPECT_EQ(signed_volume(mesh), 6);
  EXPECT_EQ(signed_volume(inside_out(mesh)), -6);
}

TEST(Topology, ListsHolesLongestFirst) {
  Mesh small = cube({0, 0, 0}, 1);
  Mesh large = cube({5, 0, 0}, 2);
  small.triangles.resize(10);
  large.triangles.resize(10);
  const Topology facts = topology(small + large);
  EXPECT_FALSE(facts.closed);
  EXPECT_EQ(facts.open_edges, 8U);
  ASSERT_EQ(facts.holes.size(), 2U);
  EXPECT_EQ(facts.holes[0].length, 8);
  EXPECT_EQ(facts.holes[0].position.x, 7);
  EXPECT_EQ(facts.holes[1].edges, 4U);
}

TEST(Topology, CountsFlippedAndSharedEdges) {
  Mesh flipped = cube({0, 0, 0}, 1);
  std::swap(flipped.triangles[3][0], flipped.triangles[3][1]);
  EXPECT_EQ(topology(flipped).inconsistent_edges, 3U);
  EXPECT_FALSE(topology(flipped).closed);
  const Topology hinge = topology(welded(cube({0, 0, 0}, 1) + cube({1, 1, 0}, 1)));
  EXPECT_EQ(hinge.nonmanifold_edges, 1U);
  EXPECT_TRUE(hinge.closed);
}

TEST(Weld, MergesEqualVerticesAndBothZeros) {
  Mesh mesh = soup(cube({0, 0, 0}, 1));
  mesh.vertices[0] = {-0.0, 0, -0.0};
  weld_equal_vertices(mesh);
  EXPECT_EQ(mesh.vertices.size(), 8U);
  EXPECT_TRUE(topology(mesh).closed);
}

TEST(Weld, ClosesCracksInEveryDirection) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> shift(-2e-7, 2e-7);
  for (int trial = 0; trial < 50; ++trial) {
    Mesh mesh = soup(cube({0, 0, 0}, 1));
    for (Vec3d& p : mesh.vertices) p = p + Vec3d{shift(random), shift(random), shift(random)};
    EXPECT_EQ(weld_open_edges(mesh, 1e-6), 36U - 8U);
    EXPECT_TRUE(topology(mesh).closed);
  }
}

TEST(Weld, LeavesAClosedLayerThinnerThanTheTolerance) {
  Mesh mesh = box({0, 0, 0}, {1000, 1000, 150e-6});
  EXPECT_EQ(weld_open_edges(mesh, 1e-3), 0U);
  EXPECT_EQ(drop_degenerate_triangles(mesh), 0U);
  EXPECT_NEAR(signed_volume(mesh), 150, 1e-9);
}

TEST(Degenerate, DroppingFlatTrianglesKeepsAMeshClosed) {
  // Two more vertices on the edge 0-1 belong to the bottom face; flat triangles fill the slit.
  Mesh mesh = cube({0, 0, 0}, 4);
  mesh.vertices.insert(mesh.vertices.end(), {{1, 0, 0}, {3, 0, 0}});
  mesh.triangles[1] = {0, 3, 8};
  mesh.triangles.insert(mesh.triangles.end(),
                        {{8, 3, 9}, {9, 3, 1}, {0, 8, 9}, {0, 9, 1}, {5, 5, 7}});
  ASSERT_TRUE(topology(mesh).closed);
  EXPECT_EQ(drop_degenerate_triangles(mesh), 3U);
  EXPECT_TRUE(topology(mesh).closed);
  EXPECT_EQ(mesh.triangles.size(), 16U);
  EXPECT_EQ(area(mesh), 96);
  EXPECT_EQ(signed_volume(mesh), 64);
  EXPECT_EQ(drop_degenerate_triangles(mesh), 0U);
}

TEST(Degenerate, DropsRepeatsButNotTheirReverse) {
  Mesh mesh{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}, {1, 2, 0}, {0, 2, 1}}};
  EXPECT_EQ(drop_repeated_triangles(mesh), 1U);
  EXPECT_EQ(mesh.triangles, (std::vector<TriangleIndices>{{0, 1, 2}, {0, 2, 1}}));
}

TEST(Orient, CountsOnlyTrianglesThatEndUpTurned) {
  Mesh mesh = cube({0, 0, 0}, 2);
  EXPECT_EQ(orient_outwards(mesh), 0U);
  std::swap(mesh.triangles[0][1], mesh.triangles[0][2]);
  EXPECT_EQ(orient_outwards(mesh), 1U);
  EXPECT_EQ(mesh.triangles, cube({0, 0, 0}, 2).triangles);
}

TEST(Orient, AlternatesThroughNestedShells) {
  EXPECT_EQ(
      oriented_volume(cube({1, 1, 1}, 4) + cube({0, 0, 0}, 6) + inside_out(cube({2, 2, 2}, 1))),
      216 - 64 + 1);
}

TEST(Orient, FindsACavityUnderAThinWallOrFlushWithAFace) {
  const double wall = 150e-6;
  EXPECT_NEAR(oriented_volume(cube({0, 0, 0}, 10) + cube({wall, wall, wall}, 10 - 2 * wall)),
              600 * wall, 1e-5);
  EXPECT_EQ(oriented_volume(cube({0, 0, 0}, 4) + cube({0, 1, 1}, 2)), 64 - 8);
}

TEST(Orient, KeepsBodiesThatTouchOrOverlapOutward) {
  const Mesh big = cube({0, 0, 0}, 4);
  EXPECT_EQ(oriented_volume(big + inside_out(cube({4, 1, 1}, 1))), 65);   // on a face
  EXPECT_EQ(oriented_volume(big + inside_out(cube({4, 4, 0}, 4))), 128);  // at an edge
  EXPECT_EQ(oriented_volume(big + inside_out(cube({4, 0, 0}, 4))), 128);  // with one face in common
  EXPECT_EQ(oriented_volume(big + cube({3, 1, 1}, 2)), 72);
}

TEST(Orient, KeepsABodyThatFillsACavityOrLiesInANotch) {
  EXPECT_EQ(
      oriented_volume(cube({0, 0, 0}, 4) + inside_out(cube({1, 1, 1}, 2)) + cube({1, 1, 1}, 2)),
      64);
  Mesh notched = cube({0, 0, 0}, 6);
  notched.vertices[7] = {3, 3, 3};  // the small cube is within its bounds, but not inside it
  EXPECT_EQ(oriented_volume(notched + cube({4, 4, 4}, 1)), signed_volume(notched) + 1);
}

/// Unit cubes on half of the sites of a 4 x 4 x 4 lattice, turned about a skew axis.
Mesh random_cubes(std::mt19937& random) {
  const Rotation<double> rotation =
      rotation_about({1, 2, 3}, static_cast<double>(random() % 4) * 20);
  Mesh mesh;
  for (int site = 0; site < 64; ++site) {
    if (random() % 2 == 0)
      mesh = std::move(mesh) + cube(cast<double>(Vec3<int>{site % 4, site / 4 % 4, site / 16}), 1);
  }
  for (Vec3d& p : mesh.vertices) p = rotation * p;
  return mesh;
}

TEST(Orient, RepairsTouchingCubesWithRandomWinding) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 200; ++trial) {
    Mesh mesh = random_cubes(random);
    const double volume = signed_volume(mesh);
    const std::size_t run = trial % 2 == 0 ? 1 : 12;  // single triangles, or whole cubes
    bool turn = false;
    for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
      if (i % run == 0) turn = random() % 2 == 0;
      if (turn) std::swap(mesh.triangles[i][1], mesh.triangles[i][2]);
    }
    ASSERT_NEAR(oriented_volume(mesh), volume, 1e-9) << "trial " << trial;
  }
}

TEST(Orient, LeavesTouchingCubesAloneInAnyOrderOfTriangles) {
  std::mt19937 random(3);
  for (int trial = 0; trial < 1000; ++trial) {
    Mesh mesh = welded(random_cubes(random));
    std::shuffle(mesh.triangles.begin(), mesh.triangles.end(), random);
    ASSERT_EQ(orient_outwards(mesh), 0U) << "trial " << trial;
  }
}

TEST(Orient, HandlesThousandsOfCavities) {
  Mesh mesh = cube({-1, -1, -1}, 42);
  for (int site = 0; site < 8000; ++site) {
    mesh = std::move(mesh) +
           cube(2.0 * cast<double>(Vec3<int>{site % 20, site / 20 % 20, site / 400}), 1);
  }
  EXPECT_EQ(oriented_volume(mesh), 42 * 42 * 42 - 8000);
}

TEST(Polygon, SplitsAConcaveFaceFromAnyCorner) {
  const std::vector<Vec3d> comb{{0, 0, 0}, {2, 0, 0}, {5, 0, 0}, {5, 3, 0}, {4, 3, 0},
                                {4, 1, 0}, {3, 1, 0}, {3, 3, 0}, {2, 3, 0}, {2, 1, 0},
                                {1, 1, 0}, {1, 3, 0}, {0, 3, 0}};
  std::vector<std::uint32_t> corners{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
  for (std::size_t start = 0; start < comb.size(); ++start) {
    Mesh mesh{comb, {}};
    ASSERT_TRUE(add_face(mesh, corners));
    EXPECT_EQ(area(mesh), 11);
    EXPECT_EQ(topology(mesh).open_edges, comb.size());
    std::rotate(corners.begin(), corners.begin() + 1, corners.end());
  }
}

TEST(Polygon, SplitsAFaceWithABridgedHole) {
  Mesh mesh{
      {{0, 0, 0}, {3, 0, 0}, {3, 3, 0}, {0, 3, 0}, {1, 1, 0}, {1, 2, 0}, {2, 2, 0}, {2, 1, 0}}, {}};
  ASSERT_TRUE(add_face(mesh, {0, 1, 2, 3, 0, 4, 5, 6, 7, 4}));
  EXPECT_EQ(area(mesh), 8);
  EXPECT_FALSE(add_face(mesh, {0, 1}));
}

}  // namespace
}  // namespace aktis::test

#include "geometry/shapes/layout.hpp"

#include "tests/unit/geometry/shapes/checks.hpp"

namespace aktis {
namespace {

void expect_facing(const Transform& copy, const Vec3d& direction) {
  EXPECT_LT(orthonormality_error(copy.rotation), 1e-15);
  EXPECT_LT(norm(copy.rotation * Vec3d{0, 0, 1} - normalized(direction)), 1e-15);
}

TEST(Layout, GridIsCentredWithXFastest) {
  const std::vector<Transform> grid = placements(GridLayout{{3, 2, 1}, {10, 4, 0}});
  ASSERT_EQ(grid.size(), 6U);
  EXPECT_TRUE((grid[0].position == Vec3d{-10, -2, 0}));
  EXPECT_TRUE((grid[1].position == Vec3d{0, -2, 0}));
  EXPECT_TRUE((grid[5].position == Vec3d{10, 2, 0}));
  expect_facing(grid[3], {0, 0, 1});
}

TEST(Layout, CylinderFacesItsAxisAndItsMiddle) {
  // 29 points of the integer lattice lie within 3 of the origin.
  const std::vector<Transform> copies = placements(CylinderLayout{0.35, 6, 3, 8, 0.1});
  ASSERT_EQ(copies.size(), 24U + 2 * 29);
  EXPECT_TRUE((copies[0].position == Vec3d{0.35, 0, -2}));
  EXPECT_TRUE((copies[18].position == Vec3d{0, 0.35, 2}));
  for (std::size_t i = 0; i < copies.size(); ++i) {
    const Vec3d p = copies[i].position;
    if (i < 24) {
      expect_facing(copies[i], {-p.x, -p.y, 0});
      EXPECT_TRUE((copies[i].rotation * Vec3d{0, 1, 0} == Vec3d{0, 0, 1}));
    } else {
      EXPECT_EQ(p.z, i < 24 + 29 ? -3 : 3);
      expect_facing(copies[i], {0, 0, -p.z});
    }
  }
  EXPECT_EQ(placements(CylinderLayout{1, 6, 3, 8, {}}).size(), 24U);
}

TEST(Layout, SphereIsEvenAndFacesItsCentre) {
  for (const std::uint64_t count : {12, 101, 1000}) {
    const std::vector<Transform> copies = placements(SphereLayout{7, count});
    ASSERT_EQ(copies.size(), count);
    const double spacing = 7 * std::sqrt(4 * pi / static_cast<double>(count));
    for (const Transform& copy : copies) {
      EXPECT_NEAR(norm(copy.position), 7, 1e-14);
      expect_facing(copy, -copy.position);
      double nearest = HUGE_VAL;
      for (const Transform& other : copies) {
        if (&other != &copy) nearest = std::min(nearest, norm(other.position - copy.position));
      }
      EXPECT_GT(nearest, 0.85 * spacing);
      EXPECT_LT(nearest, 1.075 * spacing);  // that of a hexagonal lattice
    }
  }
}

TEST(Layout, RefusesBadNumbersAtOnce) {
  EXPECT_REFUSED("empty", placements(GridLayout{{3, 0, 1}, {1, 1, 1}}));
  EXPECT_REFUSED("pitch along y", placements(GridLayout{{3, 2, 1}, {1, 0, 1}}));
  EXPECT_REFUSED("the limit is",
                 placements(GridLayout{{1ULL << 32, 1ULL << 32, 1}, {0.1, 0.1, 0}}));
  EXPECT_REFUSED("the limit is", placements(CylinderLayout{1000, 1, 1, 1, 1e-3}));
  EXPECT_REFUSED("diameter", placements(CylinderLayout{1, 1, 1, 1, 3}));
  EXPECT_REFUSED("at least one ring", placements(CylinderLayout{1, 1, 0, 1, {}}));
  EXPECT_REFUSED("the limit is", placements(SphereLayout{1, 1'000'000'000}));
  EXPECT_REFUSED("radius must be above 0", placements(SphereLayout{-1, 5}));
}

}  // namespace
}  // namespace aktis

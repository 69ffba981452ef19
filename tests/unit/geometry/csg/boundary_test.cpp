// The boundaries of particular CSG solids: thin layers, volumes, and large trees.
#include "geometry/shapes/faces/boundary.hpp"

#include <gtest/gtest.h>

#include "tests/unit/geometry/csg/reference_solid.hpp"
#include "tests/unit/geometry/shapes/checks.hpp"

namespace aktis::test {
namespace {

constexpr double coat = 150e-6;

ReferenceSolid difference(ReferenceSolid a, ReferenceSolid b) {
  return combined(Operation::subtract, {std::move(a), std::move(b)});
}

/// A solid of about 100 mm whose faces have moved out by `offset`, and a point deep within it.
struct Offsettable {
  std::function<ReferenceSolid(double)> with_offset;
  Vec3d middle{};
};

const Offsettable offsettables[] = {
    {[](double d) { return reference_sphere(100 + d); }},
    {[](double d) { return reference_cylinder(100 + d, 50 + d); }},
    {[](double d) {
      return reference_box({100 + d, 80 + d, 50 + d});
    }},
    {[](double d) { return reference_torus(100, 20 + d); }, {100, 0, 0}},
    {[](double d) {
      return ReferenceProfile({{0, -50 - d}, {135 + 2 * d, -50 - d}, {0, 130 + 5 * d / 3}})
          .revolved();
    }},
    // The heights of this one differ by less than the flush distance until it is scaled.
    {[](double d) {
      return moved(reference_cylinder(0.01 + 1e-4 * d, 0.01 + 1e-4 * d), scaling(1e4, 1e4, 1e4));
    }}};

TEST(CsgBoundary, KeepsShellsAndCapsOf150Nanometres) {
  Rng rng(1);
  for (const auto& [with_offset, middle] : offsettables) {
    for (const bool is_cap : {false, true}) {
      ReferenceSolid layer = difference(with_offset(coat), with_offset(0));
      if (is_cap)
        layer = difference(layer, moved(reference_box({200, 200, 100}), Vec3d{0, 0, -100}));
      const Affine pose{rng.rotation(), rng.within(100)};
      const Scene scene = lone_solid(CsgSolid(moved(layer, pose).node), 1000);
      for (int i = 0; i < 100; ++i) {
        const Vec3d direction = normalized(rng.within(1).with(2, rng.between(0.1, 1)));
        const std::vector<RayLeg> legs =
            follow_ray(scene, {pose(middle), cast<float>(pose.matrix * direction)});
        ASSERT_GE(legs.size(), 3);
        const double cosine = -dot(legs[1].ray.direction, legs[1].crossing.normal);
        ASSERT_NEAR(legs[1].crossing.before * cosine, coat, 1e-8);
        ASSERT_FALSE(legs.back().is_inside);
      }
    }
  }
}

// Each ray passes where the solid, or a gap in it, is thinner than the bump distance.
TEST(CsgBoundary, IsWatertightWhereItTouchesItself) {
  const ReferenceSolid block = reference_box({2, 2, 2}), ball = reference_sphere(2);
  const ReferenceSolid rod = moved(reference_cylinder(1, 3), Vec3d{1, 0, 0});
  const ReferenceSolid touching[] = {
      difference(block, ball),
      difference(block, rod),
      difference(reference_cylinder(2, 2), rod),
      difference(block, reference_prism({{2, 0}, {0, 1}, {0, -1}}, 3)),
      difference(block, moved(block, Affine{rotation_about({0, 0, 1}, 1e-5), {}})),
      combined(Operation::unite, {ball, moved(ball, Vec3d{4, 0, 0})}),
      ReferenceProfile({{0, -2}, {2, -2}, {2, 0}})
          .ellipse_to({0, -2}, {}, {2, 2}, false)
          .revolved()};
  for (const ReferenceSolid& solid : touching) {
    const Scene scene = lone_solid(CsgSolid(solid.node), 20);
    for (int k = 0; k < 30; ++k) {
      const double aside = 1e-3 / std::pow(3, k);
      for (const float way : {-1.F, 1.F}) {
        const Ray ray{{-10 * way, aside, -aside}, {way, 0, 0}};
        EXPECT_EQ(first_wrong_side(follow_ray(scene, ray), solid, 1e-6), "") << &solid - touching;
      }
    }
  }
}

// Within 0.002 mm of its edge this wedge is thinner than the rounding, and no ray moves that far.
TEST(CsgBoundary, LeavesNoRayInAWedgeThatRoundingCloses) {
  Rng rng(1);
  const Affine pose{rng.rotation(), {}}, tilt{rotation_about({0, 0, 1}, 1e-10 * 180 / pi), {}};
  const ReferenceSolid wedge =
      moved(difference(reference_box({1e3, 1e3, 1e3}), moved(reference_box({1e3, 2e3, 2e3}), tilt)),
            pose);
  const Scene scene = lone_solid(CsgSolid(wedge.node), 2000);
  for (int i = 0; i < 300; ++i) {
    const Vec3f direction = cast<float>(normalized(pose.matrix * rng.within(1).with(0, -1)));
    const Vec3d target = pose({1e3, rng.between(-3e-3, 3e-3), rng.between(-500, 500)});
    ASSERT_FALSE(follow_ray(scene, {target - cast<double>(direction), direction}).back().is_inside);
  }
}

/// A block at x > 0 whose face at x = 0 has a radius of 4 km. Within 0.5 mm of the origin, rounding
/// cannot tell it from a plane, and no ray is moved that far.
ReferenceSolid nearly_flat(const ReferenceSolid& huge, const Vec3d& shift = {}) {
  return combined(Operation::intersect,
                  {moved(huge, shift + Vec3d{4e6, 0, 0}), reference_box({4, 4, 4})});
}

/// Rays pass within `reach` of the origin. Each seed turns the solid, which changes the rounding.
void expect_right_sides_near_origin(const ReferenceSolid& upright, double reach) {
  for (int seed = 13; seed < 13 + seed_count(40) / 20; ++seed) {
    Rng rng(seed);
    const ReferenceSolid solid = moved(upright, Affine{rng.rotation(), {}});
    const Scene scene = lone_solid(CsgSolid(solid.node), 20);
    for (int i = 0; i < 50; ++i) {
      const Vec3f direction = cast<float>(normalized(rng.within(1)));
      const Ray ray{rng.within(reach) - 10.0 * cast<double>(direction), direction};
      const std::vector<RayLeg> legs = follow_ray(scene, ray, [&] { return rng.below(3) == 0; });
      ASSERT_EQ(first_wrong_side(legs, solid, 1e-5), "") << "seed " << seed << ", ray " << i;
    }
  }
}

ReferenceSolid united(ReferenceSolid a, ReferenceSolid b) {
  return combined(Operation::unite, {std::move(a), std::move(b)});
}

TEST(CsgBoundary, HasNoHoleWhereAHugeCylinderTouchesAFaceFromWithin) {
  const ReferenceSolid block = moved(reference_box({2, 3, 4}), Vec3d{2, 0, 0});
  expect_right_sides_near_origin(united(block, nearly_flat(reference_cylinder(4e6, 3))), 0.5);
}

TEST(CsgBoundary, HasNoWallWhereAHugeCylinderTouchesAFaceFromOutside) {
  const ReferenceSolid block = moved(reference_box({1, 2, 2}), Vec3d{-1, 0, 0});
  expect_right_sides_near_origin(united(block, nearly_flat(reference_cylinder(4e6, 3))), 0.5);
}

TEST(CsgBoundary, HasNoWallWhereAHugeCylinderTouchesTheSideOfACut) {
  const ReferenceSolid sector =
      ReferenceProfile({{0, -3}, {3, -3}, {3, 3}, {0, 3}}).revolved({90, 135});
  expect_right_sides_near_origin(united(sector, nearly_flat(reference_cylinder(4e6, 3))), 0.5);
}

TEST(CsgBoundary, IsWatertightWhereThreeHugeSurfacesNearlyCoincide) {
  const ReferenceSolid ball = reference_sphere(4e6), rod = reference_cylinder(4e6, 3);
  const ReferenceSolid layer =
      difference(nearly_flat(ball, {0, 3, 0.5}), nearly_flat(rod, {0, 4, 0}));
  expect_right_sides_near_origin(difference(nearly_flat(ball, {0, 3, -0.5}), layer), 0.5);
}

// Joining the first two leaves a seam that is wider than the bump distance.
TEST(CsgBoundary, IsWatertightWhereFlushCylindersTouchAThird) {
  const auto rod = [](double x, double half) {
    return moved(reference_cylinder(1, half), Vec3d{x, 0, 0});
  };
  const ReferenceSolid rods = united(united(rod(1, 3), rod(1 + 3e-8, 1)), rod(1e-8 - 1, 2));
  expect_right_sides_near_origin(rods, 3e-4);
}

TEST(CsgBoundary, GivesTheTrueDistanceToASliverOfAFace) {
  constexpr double width = 1e-11;
  Rng rng(1);
  const Affine pose{rng.rotation(), {}};
  const ReferenceSolid ridge = reference_prism({{0, -width}, {0, width}, {-2, 1}, {-2, -1}}, 2);
  const Scene scene = lone_solid(CsgSolid(moved(ridge, pose).node), 20);
  for (int i = 0; i < 50; ++i) {
    const Vec3f direction = cast<float>(normalized(pose.matrix * rng.within(1).with(0, -1)));
    const Vec3d target = pose({0, rng.between(-width, width) / 2, rng.between(-1, 1)});
    const Ray ray{target - cast<double>(direction), direction};
    ASSERT_NEAR(follow_ray(scene, ray)[0].crossing.before, 1, 1e-9);
  }
}

TEST(CsgBoundary, KeepsTheCommonPartOfEllipsoidsThatShareTheirPoles) {
  const ReferenceSolid egg = moved(reference_sphere(5), scaling(-1.06, 0.73, 1.31));
  for (int degrees = 2; degrees < 180; degrees += 6) {
    const Affine turn{rotation_about({0, 0, 1}, degrees), {}};
    const CsgSolid common(combined(Operation::intersect, {egg, moved(egg, turn)}).node);
    ASSERT_FALSE(common.is_empty()) << degrees;
    EXPECT_EQ(common.boundary().winding({}), 1) << degrees;
  }
}

TEST(CsgBoundary, EstimatesVolumesWithinAFewPercent) {
  const auto ball = [](double radius) { return 4 * pi / 3 * std::pow(radius, 3); };
  const std::pair<ReferenceSolid, double> cases[] = {
      {moved(reference_sphere(1), scaling(30, -2, 0.1)), 6 * ball(1)},
      {reference_torus(1000, 0.5), 500 * pi * pi},
      {reference_cylinder(1000, coat), 2e6 * pi * coat},
      {difference(reference_cylinder(10 + coat, 50), reference_cylinder(10, 60)), 2000 * pi * coat},
      {difference(reference_sphere(10 + coat), reference_sphere(10)), 400 * pi * coat},
      {difference(reference_box({1, 1, 1}), reference_sphere(1)), 8 - ball(1)},
      {combined(Operation::intersect,
                {reference_sphere(100), moved(reference_sphere(100), Vec3d{0, 198, 0})}),
       2 * pi * (100 - 1.0 / 3)},
      {combined(Operation::intersect,
                {reference_box({1, 1, 1}), moved(reference_sphere(1e6), Vec3d{1e6, 0, 0})}),
       4}};
  for (const auto& [solid, volume] : cases) {
    EXPECT_NEAR(CsgSolid(solid.node).boundary().volume() / volume, 1, 0.03) << volume;
  }
}

TEST(CsgBoundary, GrowsInProportionToItsSlotsAndTeeth) {
  const auto slotted = [](int count) {
    std::vector<ReferenceSolid> operands{reference_box({100, 100, 1})};
    for (int i = 0; i < count; ++i) {
      operands.push_back(
          moved(reference_box({20.0 / count, 200, 1}), Vec3d{100.0 * i / count, 0, 1}));
    }
    return combined(Operation::subtract, operands);
  };
  const auto toothed = [](int count) {
    Outline points{{0, -1}, {100, -1}};
    for (int i = count; i > 0; --i) {
      points.push_back({100.0 * i / count, i % 2 == 0 ? 1 + 1.0 * i / count : 0});
    }
    points.push_back({0, 0});
    return difference(ReferenceProfile(points).revolved(),
                      moved(reference_box({200, 50, 5}), Vec3d{0, 51, 0}));
  };
  for (const auto& make : {+slotted, +toothed}) {
    const auto size = [](const CsgSolid& solid) {
      return solid.boundary().faces.size() + solid.boundary().trims.size();
    };
    const ReferenceSolid reference = make(200);
    const CsgSolid solid(reference.node);
    EXPECT_LT(size(solid), 6 * size(CsgSolid(make(50).node)));
    const Scene scene = lone_solid(solid, 200);
    Rng rng(1);
    for (int i = 0; i < 30; ++i) {
      const Vec3d origin = rng.within(100).with(2, 3), direction = rng.within(1).with(2, -0.1);
      const std::vector<RayLeg> legs =
          follow_ray(scene, {origin, cast<float>(normalized(direction))});
      EXPECT_EQ(first_wrong_side(legs, reference, 1e-8), "");
    }
  }
}

TEST(CsgBoundary, RefusesATreePastTheLimits) {
  CsgNode deep = reference_sphere(1).node;
  for (int depth = 0; depth <= limits::csg_depth; ++depth) {
    if (depth == limits::csg_depth) {
      EXPECT_FALSE(CsgSolid(deep).is_empty());
    }
    Boolean outer;
    outer.operands.push_back(std::move(deep));
    deep = {std::move(outer)};
  }
  EXPECT_REFUSED("more than 1000 deep", CsgSolid{deep});
  const Boolean wide{Operation::unite, std::vector<CsgNode>(limits::operands + 1, {Mesh{}})};
  EXPECT_REFUSED("more than 100000 operands", CsgSolid{CsgNode{wide}});
}

}  // namespace
}  // namespace aktis::test

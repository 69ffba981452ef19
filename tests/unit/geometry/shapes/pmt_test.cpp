#include "geometry/shapes/profiles/pmt.hpp"

#include "geometry/shapes/profiles/circular_arcs.hpp"
#include "geometry/shapes/profiles/curves.hpp"
#include "geometry/shapes/profiles/offset.hpp"
#include "geometry/shapes/profiles/profile.hpp"
#include "tests/unit/geometry/shapes/checks.hpp"

namespace aktis {
namespace {

const Contour can = polyline({{10, -20}, {10, 20}});

const Contour& contour_of(const CsgSolid& solid) {
  return std::get<Revolved>(solid.tree().content).contours.at(0);
}

void expect_corners(const Contour& contour, const Outline& expected) {
  const Outline corners = corners_of(contour);
  ASSERT_EQ(corners.size(), expected.size());
  for (std::size_t i = 0; i < corners.size(); ++i) {
    EXPECT_LT(norm(corners[i] - expected[i]), 1e-11) << to_text(corners[i]);
  }
}

/// The distance from a meridian, which is negative outside it.
double depth_in(const Outline& meridian, Point2 point) {
  double least = HUGE_VAL, sign = -1;
  for (std::size_t i = 1; i < meridian.size(); ++i) {
    least = std::min(least, distance_to_segment(point, meridian[i - 1], meridian[i]));
    if (crossing(point, {1000, point.y}, meridian[i - 1], meridian[i])) sign = -sign;
  }
  return sign * least;
}

TEST(Pmt, CanIsDividedAtTheCathodesEdge) {
  for (const Contour& profile : {can, reversed(can)}) {
    const PmtShapes pmt = build_pmt({profile, 2, 15});
    expect_region(pmt.glass,
                  [](const Vec3d& p) { return radius_of(p) < 10 && std::abs(p.z) < 20; });
    expect_corners(contour_of(pmt.mirror), {{0, -18}, {8, -18}, {8, 15}});
    expect_corners(contour_of(pmt.cathode), {{8, 15}, {8, 18}, {0, 18}});
    EXPECT_TRUE(pmt.mirror.is_sheet() && pmt.cathode.is_sheet() && !pmt.cone);
  }
  expect_corners(contour_of(build_pmt({can, 0.1, 19.9}).cathode), {{9.9, 19.9}, {0, 19.9}});
}

TEST(Pmt, PointedEndMovesByMoreThanTheThickness) {
  // The inscribed circle of this triangle, mirrored, has radius 15; the offset is a scaled copy.
  expect_corners(inward_offset(polyline({{0, 0}, {30, 0}, {0, 40}}), 3),
                 {{0, 3}, {24, 3}, {0, 35}});
}

TEST(Pmt, AProfileMayEndJustShortOfTheAxis) {
  const PmtShapes pmt = build_pmt({polyline({{1e-6, 0}, {20, -5}, {20, 30}, {1e-6, 25}}), 1, 10});
  EXPECT_NEAR(contour_of(pmt.mirror).front().from.y, 1, 1e-12);
  EXPECT_NEAR(contour_of(pmt.cathode).back().to.y, 24, 1e-12);
}

TEST(Pmt, InnerFaceIsRoundAtAHollowCorner) {
  const Contour mushroom = polyline({{0, -30}, {10, -30}, {10, 0}, {30, 0}, {30, 20}, {0, 20}});
  // Two rectangles, and a square less a quarter circle.
  EXPECT_NEAR(signed_area(inward_offset(mushroom, 4)), 6 * 30 + 26 * 12 + 16 - 4 * pi, 1e-9);
}

TEST(Pmt, DetailFinerThanTheGlassVanishesFromTheInnerFace) {
  for (const double fillet : {1, 2}) {
    Contour rounded = polyline({{0, -40}, {1, -40}, {1, -20}, {10, -20}, {10, 20 - fillet}});
    rounded.push_back(
        arc_with_semi_axes(rounded.back().to, {10 - fillet, 20}, {fillet, fillet}, true));
    const PmtShapes pmt = build_pmt({rounded, 2, 15});
    expect_corners(contour_of(pmt.cathode), {{8, 15}, {8, 18}, {0, 18}});
    EXPECT_NEAR(contour_of(pmt.mirror).front().from.y, std::sqrt(3.0) - 20, 1e-12);  // a solid stem
  }
}

TEST(Pmt, ASphericalBulbHasASphericalCathode) {
  const Contour bulb{line({30, -80}, {30, -40}),
                     arc_with_semi_axes({30, -40}, {0, 50}, {50, 50}, true)};
  const PmtShapes pmt = build_pmt({bulb, 3, -10});
  for (const Arc& arc : contour_of(pmt.cathode)) {
    EXPECT_EQ(ExactSurface::revolved(arc.conic, {}).kind, ExactSurface::Kind::quadric);
  }
  for (const Point2 point : sampled(contour_of(pmt.cathode), 32))
    EXPECT_NEAR(norm(point), 47, 1e-12);
  EXPECT_EQ(contour_of(pmt.cathode).front().from.y, -10);
}

TEST(Pmt, TheWallBehindAnEllipseIsWithinItsStatedError) {
  for (const Point2 axes : {Point2{100, 75}, {30, 100}, {100, 12}}) {
    const Contour outer{arc_with_semi_axes({0, -axes.y}, {0, axes.y}, axes, true)};
    const Outline fine = flattened(outer, 1e-4);
    const Contour inner = inward_offset(outer, 3);
    for (std::size_t i = 0; i < inner.size(); ++i) {
      EXPECT_EQ(ExactSurface::revolved(inner[i].conic, {}).kind, ExactSurface::Kind::quadric);
      if (i == 0 || axes.y * axes.y < 3 * axes.x) continue;  // the flattest has a sharp rim inside
      EXPECT_LT(norm(tangent_at(inner[i - 1], inner[i].from) - tangent_at(inner[i], inner[i].from)),
                1e-9);
    }
    double error = 0;
    for (const Point2 point : flattened(inner, 1e-2)) {
      error = std::max(error, std::abs(depth_in(fine, {point.x, point.y + 1e-9}) - 3));
    }
    EXPECT_LT(error, 3 * offset_error) << to_text(axes);
  }
}

TEST(Pmt, OffsetOfRandomProfilesHoldsJustThePointsThatAreDeepEnough) {
  ShapeRng rng;
  for (int trial = 0; trial < 200; ++trial) {
    const int edges = 2 + rng.below(trial % 2 == 0 ? 60 : 12);
    // Every fifth profile is of arcs that are nearly one circle, and meet at very slight angles.
    const bool is_smooth = trial % 5 == 0;
    const double roughness = is_smooth ? std::pow(10, -rng.between(2, 9)) : rng.between(0, 8);
    const double thickness = rng.between(0.1, 8);
    const auto corner = [&](int k) {
      const auto [sin, cos] = sincos_degrees(180.0 * k / edges);
      return rng.between(30 - roughness, 30) * Point2{sin, -cos};
    };
    const double oblate = trial % 10 == 3 ? rng.between(0.5, 2) : 1;
    const double allowed = 2e-3 + (oblate == 1 ? 0 : offset_error * thickness);
    Contour outer;
    for (int k = 1; k <= edges; ++k) {
      const Point2 from = k == 1 ? corner(0) : outer.back().to, to = corner(k);
      const double radius = is_smooth ? 30 : norm(to - from) * rng.between(2, 6);
      const int kind = is_smooth ? 1 : rng.below(1 + 2 * (trial % 2));
      outer.push_back(kind == 0
                          ? line(from, to)
                          : arc_with_semi_axes(from, to, {radius, oblate * radius}, kind == 1));
    }
    const Outline wall = flattened(outer, 2e-3),
                  inner = flattened(inward_offset(outer, thickness), 2e-3);
    for (int sample = 0; sample < 100; ++sample) {
      const Point2 point = inner[rng.below(static_cast<int>(inner.size()))];
      ASSERT_NEAR(depth_in(wall, {point.x, point.y + 1e-9}), thickness, allowed)
          << "trial " << trial;
      const Point2 any{rng.between(0, 30), rng.between(-30, 30)};
      const double excess = depth_in(wall, any) - thickness;
      ASSERT_TRUE(std::abs(excess) < allowed + 2e-3 || (depth_in(inner, any) > 0) == (excess > 0))
          << trial;
    }
  }
}

TEST(Pmt, TheLightConeMayTouchTheGlass) {
  const Outline cone{{10, 10}, {10, 20}, {40, 60}};
  expect_corners(contour_of(build_pmt({can, 2, 15, polyline(cone)}).cone.value()), cone);
  const Contour ball{arc_with_semi_axes({0, -50}, {0, 50}, {50, 50}, true)};
  EXPECT_TRUE(build_pmt({ball, 2, 0, polyline({{40, 30}, {60, 80}})}).cone);
  EXPECT_REFUSED("inside the glass", build_pmt({ball, 2, 0, polyline({{39.99, 30}, {60, 80}})}));
  EXPECT_REFUSED("inside the glass", build_pmt({can, 2, 0, polyline({{11, 15}, {5, 21}})}));
}

TEST(Pmt, RefusesWhatCannotBeBuilt) {
  const Contour waist = polyline({{10, -20}, {10, -5}, {1, 0}, {10, 5}, {10, 20}});
  const Contour flange = polyline({{10, -20},
                                   {10, 0},
                                   {20, 0},
                                   {20, -5},
                                   {30, -5},
                                   {30, 5},
                                   {20, 5},
                                   {20, 1},
                                   {10, 1},
                                   {10, 20}});
  const std::pair<const char*, Pmt> cases[] = {
      {"thickness must be above 0", {can, 0, 0}},
      {"leaves no vacuum", {can, 10, 0}},
      {"leaves no vacuum", {can, 50, 0}},
      {"leaves no vacuum", {polyline({{50, -2}, {50, 2}}), 2, 0}},
      {"divides the vacuum", {waist, 2, 10}},
      {"cuts off a part of the vacuum", {flange, 2, 10}},
      {"from z = -18 to 18", {can, 2, 19}},
      {"from z = -18 to 18", {can, 2, -18}},
      {"more than once", {polyline({{10, -20}, {10, 20}, {6, 20}, {0, 10}}), 1, 15}},
      {"leave the axis once", {polygon({{5, 0}, {9, 0}, {9, 9}}), 1, 2}}};
  for (const auto& entry : cases) EXPECT_REFUSED(entry.first, build_pmt(entry.second));
}

}  // namespace
}  // namespace aktis

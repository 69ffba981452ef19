#include "geometry/shapes/profiles/round_solids.hpp"

#include "geometry/shapes/profiles/curves.hpp"
#include "geometry/shapes/profiles/profile.hpp"
#include "tests/unit/geometry/shapes/checks.hpp"

namespace aktis {
namespace {

CsgSolid turned(const Outline& points, const AngleRange& angles = {}) {
  return CsgSolid(revolved_solid(polyline(points), angles));
}

bool is_quadric(const Arc& arc) {
  return ExactSurface::revolved(arc.conic, {}).kind == ExactSurface::Kind::quadric;
}

TEST(Profiles, AreClosedOnTheAxisInEitherDirection) {
  const auto in_cylinder = [](const Vec3d& p) { return radius_of(p) < 2 && p.z > 0 && p.z < 5; };
  for (const Outline& points : std::vector<Outline>{{{2, 0}, {2, 5}},
                                                    {{2, 5}, {2, 0}},
                                                    {{0, 0}, {2, 0}, {2, 0}, {2, 5}, {1e-15, 5}},
                                                    {{2, 0}, {0, 0}, {0, 5}, {2, 5}, {2, 1e-15}}}) {
    expect_region(turned(points), in_cylinder);
    expect_region(turned(points, {45, 90}),
                  [&](const Vec3d& p) { return in_cylinder(p) && p.y > std::abs(p.x); });
  }
  expect_region(turned({{1, 0}, {4, 0}, {4, 3}, {3, 3}, {3, 1}, {2, 1}, {2, 3}, {1, 3}, {1, 0}}),
                [](const Vec3d& p) {
                  const double off = std::abs(radius_of(p) - 2.5);
                  return off < 1.5 && p.z > 0 && p.z < (off < 0.5 ? 1 : 3);
                });
}

TEST(Profiles, ASheetsNormalsPointToItsRight) {
  for (const double rise : {1, -1}) {
    const CsgSolid sheet(revolved_sheet(polyline({{2, 0}, {2, rise}})));
    EXPECT_TRUE(sheet.is_sheet());
    EXPECT_EQ(first_curved_hit(sheet, {0, 0, rise / 2}, {1, 0, 0}).entering, rise < 0);
  }
  const Contour ring = polygon({{1, 0}, {2, 0}, {2, 1}, {1, 1}});
  EXPECT_FALSE(CsgSolid(revolved_sheet(ring)).is_sheet());
  EXPECT_TRUE(CsgSolid(revolved_sheet(ring, {0, 90})).is_sheet());
  EXPECT_TRUE(CsgSolid(revolved_sheet(reversed(ring))).is_sheet());
}

TEST(Profiles, ThatMakeNoShapeAreRefused) {
  const std::pair<const char*, Outline> cases[] = {
      {"at least two different points", {{1, 1}}},
      {"negative radius at (-1, 2)", {{1, 1}, {-1, 2}}},
      {"wholly on the axis", {{0, 1}, {0, 2}}},
      {"encloses no area", {{0, 1}, {2, 1}}},
      {"itself at (2, 1)", {{1, 0}, {3, 2}, {3, 0}, {1, 2}, {1, 0}}},
      {"joined to the axis", {{1, 0}, {1, 4}, {3, 4}, {3, 2}}},
      {"the limit is", {{1, 0}, {1, 1e30}}}};
  for (const auto& entry : cases) EXPECT_REFUSED(entry.first, turned(entry.second));
  EXPECT_REFUSED("itself", revolved_sheet(polyline({{1, 0}, {1, 2}, {1, 1}})));
  EXPECT_REFUSED("across the axis",
                 revolved_solid({arc_with_semi_axes({1, 0}, {2, 9}, {6, 6}, false)}));
  EXPECT_REFUSED("too sharply", revolved_solid({arc_of({5, -5}, 0, 1e9)}));
  const Arc bulge = arc_through({5, 0}, {7, 2}, {5, 4});
  EXPECT_REFUSED("itself", revolved_sheet({bulge, reversed(bulge)}, {}));
  EXPECT_REFUSED("itself at (7, 2)",
                 revolved_sheet({bulge, line({5, 4}, {7, 5}), line({7, 5}, {7, -1})}));
}

// The centre of this meniscus is 0.1 um thick, and the wedge's edge has no angle.
TEST(Profiles, CurvesMayComeCloseOrMeetInACusp) {
  const double t = 1e-4;
  const Contour shell{arc_of({100, 0, 0}, 0, 100), line({100, 100}, {100 - t, 100}),
                      arc_of({100 - t, 0, t}, 100 - t, 0)};
  EXPECT_NEAR(signed_area(solid_profile(reversed(shell))), pi / 4 * t * (200 - t), 1e-8);
  const Contour wedge{line({0, 0}, {6, 0}), line({6, 0}, {6, 2}), arc_of({10}, 6, 0)};
  EXPECT_NEAR(signed_area(solid_profile(wedge)), 36 - 50 * std::asin(0.6), 1e-10);
}

TEST(RoundSolids, ConeTorusAndEllipsoid) {
  expect_region(CsgSolid(make_cone({3, 0, 4})),
                [](const Vec3d& p) { return p.z > -2 && radius_of(p) < 0.75 * (2 - p.z); });
  expect_region(CsgSolid(make_cone({5, 3, 6, 2, 1, {0, 180}})), [](const Vec3d& p) {
    return p.y > 0 && std::abs(p.z) < 3 && radius_of(p) < 4 - p.z / 3 &&
           radius_of(p) > 1.5 - p.z / 6;
  });
  expect_region(CsgSolid(make_cone({3, 3, 6, 0, 3})), [](const Vec3d& p) {  // with a sharp rim
    return p.z > -3 && radius_of(p) < 3 && radius_of(p) > 1.5 + p.z / 2;
  });
  expect_region(CsgSolid(make_torus(10, 3, {90, 45})), [](const Vec3d& p) {
    return std::hypot(radius_of(p) - 10, p.z) < 3 && p.x < 0 && p.y > -p.x;
  });
  expect_region(CsgSolid(make_ellipsoid({2, 3, 5})), [](const Vec3d& p) {
    return norm(Vec3d{p.x / 2, p.y / 3, p.z / 5}) < 1;
  });
  EXPECT_REFUSED("top inner radius, 4, is above", make_cone({5, 3, 6, 2, 4}));
  EXPECT_REFUSED("no volume", make_cone({2, 0, 6, 2, 0}));
  EXPECT_REFUSED("runs into itself", make_torus(3, 3));
}

TEST(Curves, ArcsTurnTheWayThatTheyAreTold) {
  const double segment = 25 * (std::asin(0.8) - 0.48);  // of a circle of radius 5, on a chord of 8
  const auto area_of = [](const Arc& arc) { return signed_area(Contour{arc}); };
  EXPECT_NEAR(area_of(arc_with_semi_axes({20, 0}, {20, 8}, {5, 5}, true)), segment, 1e-9);
  EXPECT_NEAR(area_of(arc_with_semi_axes({20, 0}, {20, 8}, {10, 5}, false)), -2 * segment, 1e-9);
  EXPECT_NEAR(area_of(arc_through({20, 0}, {18, 4}, {20, 8})), -segment, 1e-9);
  EXPECT_NEAR(area_of(arc_through({20, 0}, {28, 4}, {20, 8})), 25 * pi - segment, 1e-9);
  EXPECT_TRUE(arc_through({1, 1}, {2, 2}, {4, 4}).conic.is_line());
  EXPECT_REFUSED("no arc leads", arc_through({1, 1}, {5, 5}, {4, 4}));
  EXPECT_REFUSED("at least the radius 4", arc_with_semi_axes({20, 0}, {20, 8}, {3, 3}, true));
  EXPECT_REFUSED("two arcs", arc_with_semi_axes({20, 0}, {20, 0}, {3, 3}, true));
}

TEST(Curves, ArcsTypedToAFewDigitsAreCentredOnTheAxisAndKeepTheirEnds) {
  for (const Arc& arc : {arc_with_semi_axes({0, 0}, {12.7, 0.4036}, {200, 200}, true),
                         arc_with_semi_axes({40, -68.7}, {0, 75}, {100, 75}, true),
                         arc_with_semi_axes({10, -49}, {0, 50}, {50, 50}, true),
                         arc_with_semi_axes({0, -3.334}, {0, 3.334}, {3.333, 3.333}, true),
                         arc_through({50, 0}, {35.36, 35.36}, {0, 50})}) {
    EXPECT_TRUE(is_quadric(arc)) << to_text(arc.from);
    EXPECT_LT(distance_to_conic(arc.conic, arc.to), 1e-12);
  }
  // The first would need a radius of 201.8, and the second is a dent beside the axis.
  EXPECT_FALSE(is_quadric(arc_with_semi_axes({0, 0}, {12.7, 0.4}, {200, 200}, true)));
  EXPECT_FALSE(is_quadric(arc_with_semi_axes({50, 0}, {0, 50}, {50, 50}, false)));
}

// A mirror of conic constant -e^2 has its foci at R / (1 + e) and R / (1 - e) from its vertex.
TEST(Curves, ConicSurfacesImageOneFocusOnTheOther) {
  for (const double e : {0.0, 0.6, 1.0, 1.5}) {
    const Arc arc = arc_of({400, -e * e, 7}, 0, 100);
    EXPECT_TRUE(is_quadric(arc));
    const CsgSolid mirror(revolved_sheet({arc}));
    const Vec3d focus{0, 0, 7 + 400 / (1 + e)};
    for (const double r : {1, 30, 90}) {
      const Vec3d in = normalized(Vec3d{0.6 * r, 0.8 * r, 7} - focus);
      const PatchHit hit = first_curved_hit(mirror, focus, in);
      const Vec3d to_other = Vec3d{0, 0, 400} + (1 - e) * (Vec3d{0, 0, 7} - fma(hit.t, in, focus));
      EXPECT_LT(norm(cross(reflected_by(hit, in), normalized(to_other))), 1e-6) << e << " " << r;
    }
  }
  EXPECT_REFUSED("reaches only to r = 5, not to 6", arc_of({-10, 3}, 0, 6));
}

TEST(Curves, AWinstonConePassesJustTheMeridionalRaysWithinItsAcceptance) {
  for (const double acceptance : {10, 30, 60}) {
    const Arc wall = arc_of(WinstonCone{5, 5 / sincos_degrees(acceptance).sin});
    const CsgSolid cone(revolved_sheet({wall}));
    for (const double degrees : {0.0, acceptance - 0.01, acceptance + 0.01, acceptance + 15}) {
      int passed = 0;
      for (int i = 0; i < 40; ++i) {
        Vec3d p{wall.to.x * (i - 19.5) / 20, 0, wall.to.y};
        Vec3d d{sincos_degrees(degrees).sin, 0, -sincos_degrees(degrees).cos};
        for (PatchHit hit; (hit = first_curved_hit(cone, p, d)).t != PatchHit::none;) {
          p = fma(hit.t, d, p);
          d = reflected_by(hit, d);
        }
        passed += d.z < 0 ? 1 : 0;
      }
      EXPECT_EQ(passed, degrees < acceptance ? 40 : 0) << acceptance << " " << degrees;
    }
  }
  const Arc cut = arc_of(WinstonCone{5, 10, 12});
  EXPECT_EQ(cut.to.y, 12);
  EXPECT_LT(distance_to_conic(arc_of(WinstonCone{5, 10}).conic, cut.to), 1e-13);
  EXPECT_REFUSED("above that of the whole cone, 25.9808", arc_of(WinstonCone{5, 10, 27}));
}

}  // namespace
}  // namespace aktis

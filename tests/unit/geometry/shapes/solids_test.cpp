#include "geometry/shapes/tessellation/meshed_solids.hpp"

#include "geometry/shapes/shape.hpp"
#include "geometry/shapes/tessellation/revolve.hpp"
#include "tests/unit/geometry/shapes/checks.hpp"

namespace aktis {
namespace {

TEST(Tessellate, Box) { expect_solid(tessellate(Box{{2, 3, 5}}), 30, 62); }

TEST(Tessellate, TubeAndSector) {
  expect_solid(tessellate(Tube{3, 7}, 12), 63 * polygon_area(12),
               18 * polygon_area(12) + 21 * polygon_perimeter(12));
  expect_solid(tessellate(Tube{3, 7, 2, -30, 270}, 12), 0.75 * 35 * polygon_area(12),
               0.75 * (10 * polygon_area(12) + 35 * polygon_perimeter(12)) + 14);
}

TEST(Tessellate, PutsTheEndsOfASectorOnTheCircle) {
  const Mesh mesh = tessellate(Tube{1, 2, 0, 10, 35}, 12);
  expect_solid(mesh, std::sin(20 * pi / 180) + std::sin(15 * pi / 180));
}

TEST(Tessellate, SphereWithAnyNumberOfSegments) {
  expect_solid(tessellate(Sphere{1}, 4), 4.0 / 3, 4 * std::sqrt(3.0));  // an octahedron
  for (const int segments : {3, 7, 24}) {
    const Mesh mesh = tessellate(Sphere{5}, segments);
    EXPECT_TRUE(topology(mesh).closed);
    EXPECT_LE(deviation(mesh, [](Vec3d p) { return norm(p) - 5; }), mesh.facet_error);
  }
}

TEST(Meshing, UsesTheFewestSegmentsThatMeetTheTolerance) {
  EXPECT_EQ(segments_for(1e6, {}), 96);
  EXPECT_EQ(segments_for(1, 100), 8);
  for (const double tolerance : {1.0, 0.3, 1e-2, 1e-4, 1e-7}) {
    const int segments = segments_for(100, tolerance);
    EXPECT_LE(100 * (1 - std::cos(pi / segments)), tolerance);
    EXPECT_GT(100 * (1 - std::cos(pi / (segments - 4))), tolerance);
  }
}

TEST(Meshing, RefusesAbsurdTolerances) {
  EXPECT_REFUSED("more than 100000 segments", segments_for(100, 1e-300));
  EXPECT_REFUSED("more than 10000000 triangles", make_mesh(Sphere{1000}, 1e-5));
  EXPECT_REFUSED("more than 10000000 triangles", make_mesh(Torus{1000, 900, {0, 90}}, 1e-5));
  EXPECT_REFUSED("tolerance must be above 0, not -1", make_mesh(Sphere{1}, -1));
  EXPECT_REFUSED("tolerance must be above 0", segments_for(1, std::nan("")));
}

/// Expects that the mesh's facet error bounds its true distance, and is not far above it.
void expect_within(const Mesh& mesh, Tolerance tolerance,
                   const std::function<double(Vec3d)>& distance) {
  const double measured = deviation(mesh, distance);
  EXPECT_LE(measured, mesh.facet_error * (1 + 1e-9));
  EXPECT_GT(measured, mesh.facet_error * 0.8);
  EXPECT_LE(mesh.facet_error, tolerance.value_or(HUGE_VAL));
}

TEST(Meshing, FacetsLieWithinTheirErrorAndTheTolerance) {
  for (const Tolerance tolerance : {Tolerance{}, Tolerance{0.5}, Tolerance{0.02}}) {
    expect_within(make_mesh(Sphere{50}, tolerance), tolerance,
                  [](Vec3d p) { return norm(p) - 50; });
    expect_within(make_mesh(Torus{40, 15, {}}, tolerance), tolerance,
                  [](Vec3d p) { return std::hypot(radius_of(p) - 40, p.z) - 15; });
    expect_within(revolve_sheet({{50, 0}, {40, 100}}, {17, 200}, tolerance), tolerance,
                  [](Vec3d p) { return (radius_of(p) - 50 + p.z / 10) / std::sqrt(1.01); });
    expect_within(make_mesh(Tube{50, 30, 20}, tolerance), tolerance, [](Vec3d p) {
      return std::min({50 - radius_of(p), std::abs(radius_of(p) - 20), 15 - std::abs(p.z)});
    });
  }
}

TEST(Meshing, CoaxialSectorsLieOnTheFacetsOfTheFullShape) {
  const double step = 2 * pi / default_segments;
  for (const AngleRange angles : {AngleRange{1, 2}, {-100.3, 359}, {725, 90}, {3.75 + 1e-9, 45}}) {
    const Mesh sector = revolve_sheet({{10, 0}, {10, 1}}, angles);
    expect_clean(sector);
    const auto to_facet = [&](Vec3d p) {
      const double middle = (std::floor(std::atan2(p.y, p.x) / step) + 0.5) * step;
      return p.x * std::cos(middle) + p.y * std::sin(middle) - 10 * std::cos(step / 2);
    };
    EXPECT_LT(deviation(sector, to_facet), 1e-13);
  }
}

TEST(Revolve, ClosesToTheAxisWhicheverWayItRuns) {
  for (const Profile& profile : {Profile{{2, 0}, {2, 5}}, Profile{{2, 5}, {2, 0}},
                                 Profile{{0, 0}, {2, 0}, {2, 0}, {2, 1}, {2, 5}, {-1e-16, 5}},
                                 Profile{{0, 0}, {0, 2}, {0, 5}, {2, 5}, {2, 0}, {0, 0}}}) {
    expect_solid(revolve(profile), 20 * disc, 8 * disc + 10 * rim);
    expect_solid(revolve(profile, {45, 90}), 5 * disc, 2 * disc + 2.5 * rim + 20);
  }
}

TEST(Revolve, DiscHasNoVertexOnTheAxis) {
  const Mesh sheet = revolve_sheet({{2, 1}, {0, 1}});
  EXPECT_EQ(sheet.triangles.size(), 94U);
  EXPECT_NEAR(area(sheet), 4 * disc, 1e-13);
  expect_solid(revolve({{2, 0}, {2, 5}}, {0, 356.25}), 20 * disc * 95 / 96,
               (8 * disc + 10 * rim) * 95 / 96 + 20);
}

TEST(Revolve, KeepsALoopOffTheAxis) {
  const Profile channel{{1, 0}, {4, 0}, {4, 3}, {3, 3}, {3, 1}, {2, 1}, {2, 3}, {1, 3}, {1, 0}};
  expect_solid(revolve(channel), 35 * disc, 30 * disc + 25 * rim);
  expect_solid(revolve(channel, {0, 180}), 17.5 * disc, 15 * disc + 12.5 * rim + 14);
}

TEST(Revolve, SheetIsOpenAndFacesToTheRightOfItsProfile) {
  for (const double rise : {5.0, -5.0}) {
    const Mesh sheet = revolve_sheet({{2, 0}, {2, rise}});
    EXPECT_EQ(topology(sheet).holes.size(), 2U);
    EXPECT_NEAR(area(sheet), 10 * rim, 1e-12);
    for (const auto& [a, b, c] : sheet.triangles) {
      const std::vector<Vec3d>& v = sheet.vertices;
      ASSERT_GT(rise * dot(cross(v[b] - v[a], v[c] - v[a]), v[a]), 0);
    }
  }
  expect_solid(revolve_sheet({{1, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 0}}), 3 * disc);
}

TEST(Revolve, RefusesBadProfiles) {
  EXPECT_REFUSED("at least two points", revolve({{1, 1}}));
  EXPECT_REFUSED("negative radius at (-1, 2)", revolve({{1, 1}, {-1, 2}}));
  EXPECT_REFUSED("wholly on the axis", revolve({{0, 1}, {0, 2}}));
  EXPECT_REFUSED("encloses no area", revolve({{0, 1}, {2, 1}}));
  EXPECT_REFUSED("itself at (2, 1)", revolve({{1, 0}, {3, 2}, {3, 0}, {1, 2}, {1, 0}}));
  EXPECT_REFUSED("joined to the axis", revolve({{1, 0}, {1, 4}, {3, 4}, {3, 2}}));
  EXPECT_REFUSED("itself", revolve_sheet({{1, 0}, {1, 2}, {1, 1}}));
  EXPECT_REFUSED("the limit is", revolve({{1, 0}, {HUGE_VAL, 1}}));
  EXPECT_REFUSED("the limit is", revolve({{1, 0}, {1e300, 1}}));
  EXPECT_REFUSED("the limit is", revolve({{1, 0}, {1, 1e300}}));
  EXPECT_REFUSED("more than 10000 points", revolve(Profile(20000, {1, 1})));
  EXPECT_REFUSED("sweep angle", revolve({{1, 0}, {1, 1}}, {0, 361}));
  EXPECT_REFUSED("sweep angle", revolve({{1, 0}, {1, 1}}, {0, 0}));
}

TEST(Solids, Cone) {
  const double slant = std::hypot(4, 3 * std::cos(pi / default_segments));
  expect_solid(make_mesh(Cone{3, 0, 4, 0, 0, {}}), 12 * disc, 9 * disc + 1.5 * rim * slant);
  const double hollow = 2 * ((25 + 15 + 9) - (4 + 2 + 1)) * disc;
  expect_solid(make_mesh(Cone{5, 3, 6, 2, 1, {}}), hollow);
  expect_solid(make_mesh(Cone{5, 3, 6, 2, 1, {-15, 120}}), hollow / 3);
  expect_solid(make_mesh(Cone{3, 3, 6, 0, 3, {0, 90}}), 9 * disc);  // a funnel with a sharp rim
  EXPECT_REFUSED("top inner radius, 4, is above", make_mesh(Cone{5, 3, 6, 2, 4, {}}));
  EXPECT_REFUSED("no volume", make_mesh(Cone{2, 0, 6, 2, 0, {}}));
  EXPECT_REFUSED("height must be above 0", make_mesh(Cone{2, 1, 0, 0, 0, {}}));
}

TEST(Solids, Torus) {
  const double volume = 2 * disc * 10 * disc * 9;  // Pappus's theorem, for polygons
  expect_solid(make_mesh(Torus{10, 3, {}}), volume);
  expect_solid(make_mesh(Torus{10, 3, {90, 45}}), volume / 8);
  EXPECT_NEAR(area(make_mesh(Torus{10, 3, {}}, 1e-3)) / (4 * pi * pi * 30), 1, 1e-3 / 3);
  EXPECT_REFUSED("runs into itself", make_mesh(Torus{3, 3, {}}));
}

TEST(Solids, Trapezoid) {
  expect_solid(make_mesh(Trapezoid{{8, 8}, {2, 2}, 4}), 112, 168);
  expect_solid(make_mesh(Trapezoid{{6, 6}, {0, 0}, 4}), 48, 96);
  expect_solid(make_mesh(Trapezoid{{0, 2}, {6, 2}, 4}), 24, 56);
  expect_solid(make_mesh(Trapezoid{{0, 6}, {6, 0}, 4}), 24, 60);  // a tetrahedron
  EXPECT_REFUSED("no volume", make_mesh(Trapezoid{{0, 2}, {0, 3}, 4}));
  EXPECT_REFUSED("0 or more", make_mesh(Trapezoid{{1, 2}, {-1, 3}, 4}));
}

TEST(Solids, Prism) {
  const Mesh hexagon = make_mesh(Prism{6, 2, 5});
  expect_solid(hexagon, 30 * std::sqrt(3.0), 60 + 12 * std::sqrt(3.0));
  EXPECT_EQ(hexagon.facet_error, 0);
  expect_solid(make_mesh(Prism{4, 2, 5, 1}), 30, 12 + 60 * std::sqrt(2.0));
  EXPECT_REFUSED("sides, not 2", make_mesh(Prism{2, 2, 5}));
  EXPECT_REFUSED("must be below the radius", make_mesh(Prism{3, 2, 5, 2}));
}

TEST(Solids, ExtrusionWithHollowAndStraightCorners) {
  Outline comb{{0, 0}, {1, 0}, {2, 0}, {5, 0}, {5, 3}, {4, 3}, {4, 1}, {3, 1},
               {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}, {0, 1}};
  expect_solid(make_mesh(Extrusion{comb, 2}), 22, 22 + 48);
  std::reverse(comb.begin(), comb.end());
  const auto [sin, cos] = sincos_degrees(37);
  for (Point2& p : comb) p = {cos * p.x - sin * p.y + 100, sin * p.x + cos * p.y};
  expect_solid(make_mesh(Extrusion{comb, 2}), 22, 22 + 48);
  EXPECT_REFUSED("itself at (1, 1)", make_mesh(Extrusion{{{0, 0}, {2, 2}, {2, 0}, {0, 2}}, 1}));
  EXPECT_REFUSED("itself", make_mesh(Extrusion{{{0, 0}, {1, 0}, {2, 0}}, 1}));
  EXPECT_REFUSED("at least three points", make_mesh(Extrusion{{{0, 0}, {1, 0}}, 1}));
}

// Triangles that overlapped, or were turned over, would add to the area.
TEST(Solids, ExtrusionOfRandomStars) {
  ShapeRng rng;
  for (int trial = 0; trial < 100; ++trial) {
    const int corners = 3 + rng.below(60);
    Outline star;
    for (int k = 0; k < corners; ++k) {
      const auto [sin, cos] = sincos_degrees(360.0 * k / corners);
      star.push_back((1.0 + rng.below(4)) * Point2{cos, sin});
    }
    double base = 0, perimeter = 0;
    for (int k = 0; k < corners; ++k) {
      base += cross(star[k], star[(k + 1) % corners]) / 2;
      perimeter += norm(star[k] - star[(k + 1) % corners]);
    }
    expect_solid(make_mesh(Extrusion{star, 1}), base, 2 * base + perimeter);
  }
}

}  // namespace
}  // namespace aktis

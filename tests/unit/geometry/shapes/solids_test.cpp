#include "geometry/shapes/tessellation/polyhedra.hpp"

#include "geometry/shapes/shape.hpp"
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

#include "geometry/shapes/tessellation/pmt.hpp"

#include <map>

#include "tests/unit/geometry/shapes/checks.hpp"

namespace aktis {
namespace {

const Profile can{{10, -20}, {10, 20}};
const Profile mushroom{{0, -30}, {10, -30}, {10, 0}, {30, 0}, {30, 20}, {0, 20}};

/// The cathode and the mirror, joined only where their vertices have the same bits.
Mesh vacuum_of(const PmtMeshes& pmt) {
  Mesh joined;
  std::map<std::array<double, 3>, std::uint32_t> indices;
  for (const Mesh* sheet : {&pmt.cathode, &pmt.mirror}) {
    for (TriangleIndices t : sheet->triangles) {
      for (std::uint32_t& corner : t) {
        const Vec3d p = sheet->vertices[corner];
        corner = indices.try_emplace({p.x, p.y, p.z}, indices.size()).first->second;
        if (corner == joined.vertices.size()) joined.vertices.push_back(p);
      }
      joined.triangles.push_back(t);
    }
  }
  return joined;
}

TEST(Pmt, CanHasClosedFormVolumesAndAreas) {
  for (const Profile& profile : {can, Profile{can[1], can[0]}}) {
    const PmtMeshes pmt = build_pmt({profile, 2, 15, {}});
    expect_solid(pmt.glass, 4000 * disc);
    expect_solid(vacuum_of(pmt), 64 * 36 * disc);
    EXPECT_NEAR(area(pmt.cathode), 64 * disc + 8 * 3 * rim, 1e-10);
    EXPECT_NEAR(area(pmt.mirror), 64 * disc + 8 * 33 * rim, 1e-10);
    EXPECT_FALSE(pmt.cone);
  }
}

TEST(Pmt, CathodeMayBeJustAFlatFace) {
  const PmtMeshes pmt = build_pmt({can, 0.1, 19.9, {}});
  EXPECT_NEAR(area(pmt.cathode), 9.9 * 9.9 * disc, 1e-10);
  expect_solid(vacuum_of(pmt), 9.9 * 9.9 * 39.8 * disc);
}

TEST(Pmt, PointedEndMovesByMoreThanTheThickness) {
  // The inscribed circle of this triangle, mirrored, has radius 15; the offset is a scaled copy.
  const PmtMeshes pmt = build_pmt({{{30, 0}, {0, 40}}, 3, 10, {}});
  expect_solid(vacuum_of(pmt), 900 * 40 / 3.0 * disc * 0.8 * 0.8 * 0.8);
}

TEST(Pmt, InnerFaceIsRoundAtAHollowCornerAndWithinTheTolerance) {
  const PmtMeshes pmt = build_pmt({mushroom, 4, 10, {}}, 0.002);
  // Two cylinders, and a square less a quarter circle turned about the axis.
  const double fillet = 2 * pi * (16 * 8 - 4 * pi * (10 - 16 / (3 * pi)));
  const Mesh vacuum = vacuum_of(pmt);
  EXPECT_TRUE(topology(vacuum).closed);
  EXPECT_NEAR(signed_volume(vacuum), pi * (36 * 30 + 26 * 26 * 12) + fillet, 0.002 * area(vacuum));
  for (const Mesh* sheet : {&pmt.cathode, &pmt.mirror}) {
    const auto off = [](Vec3d p) {
      return distance_to_polyline({radius_of(p), p.z}, mushroom) - 4;
    };
    EXPECT_LE(deviation(*sheet, off), sheet->facet_error * (1 + 1e-9));
    EXPECT_LE(sheet->facet_error, 0.002);
  }
}

TEST(Pmt, DetailFinerThanTheGlassVanishesFromTheInnerFace) {
  Profile rounded{{0, -40}, {1, -40}, {1, -20}, {10, -20}};  // with a stem of solid glass
  for (int k = 0; k <= 30; ++k) {
    const auto [sin, cos] = sincos_degrees(3.0 * k);
    rounded.push_back({9 + cos, 19 + sin});
  }
  const PmtMeshes pmt = build_pmt({rounded, 2, 15, {}});
  EXPECT_NEAR(area(pmt.cathode), 64 * disc + 8 * 3 * rim, 1e-10);
  EXPECT_TRUE(topology(vacuum_of(pmt)).closed);
}

/// Whether a ray from the point towards +r crosses the meridian an odd number of times.
bool is_within(const Profile& meridian, Point2 point) {
  int crossings = 0;
  for (std::size_t i = 1; i < meridian.size(); ++i) {
    if (crossing(point, {1000, point.y}, meridian[i - 1], meridian[i])) ++crossings;
  }
  return crossings % 2 == 1;
}

TEST(Pmt, OffsetOfRandomProfilesHoldsJustThePointsThatAreDeepEnough) {
  ShapeRng rng;
  for (int trial = 0; trial < 200; ++trial) {
    const int edges = 2 + rng.below(60);
    const double roughness = rng.between(0, 8), thickness = rng.between(0.1, 8);
    Profile outer;
    for (int k = 0; k <= edges; ++k) {
      const auto [sin, cos] = sincos_degrees(180.0 * k / edges);
      outer.push_back(rng.between(30 - roughness, 30) * Point2{sin, -cos});
    }
    const Profile inner = inward_offset(outer, thickness, 96);
    for (int sample = 0; sample < 500; ++sample) {
      const Point2 point{rng.between(0, 30), rng.between(-30, 30)};
      const double depth = is_within(outer, point) ? distance_to_polyline(point, outer) : 0;
      if (depth >= thickness && depth < thickness / std::cos(pi / 96)) continue;  // arcs' facets
      ASSERT_EQ(is_within(inner, point), depth >= thickness) << "trial " << trial;
    }
  }
}

TEST(Pmt, ConeSharesTheGridAndMayTouchTheGlass) {
  const PmtMeshes pmt = build_pmt({can, 2, 15, {{10, 10}, {10, 20}, {40, 60}}}, 0.01);
  ASSERT_TRUE(pmt.cone);
  EXPECT_EQ(topology(*pmt.cone).holes.size(), 2U);
  EXPECT_LE(pmt.cone->facet_error, 0.01);
  const auto on_glass = [&](const Vec3d& p) {
    return std::count(pmt.glass.vertices.begin(), pmt.glass.vertices.end(), p) == 1;
  };
  EXPECT_EQ(std::count_if(pmt.cone->vertices.begin(), pmt.cone->vertices.end(), on_glass),
            segments_for(40, 0.01));
}

TEST(Pmt, RefusesWhatCannotBeBuilt) {
  const Profile waist{{10, -20}, {10, -5}, {1, 0}, {10, 5}, {10, 20}};
  const Profile flange{{10, -20}, {10, 0}, {20, 0}, {20, -5}, {30, -5},
                       {30, 5},   {20, 5}, {20, 1}, {10, 1},  {10, 20}};
  const Profile dimple{{10, -20}, {10, 20}, {6, 20}, {0, 10}};
  EXPECT_REFUSED("thickness must be above 0", build_pmt({can, 0, 0, {}}));
  EXPECT_REFUSED("leaves no vacuum", build_pmt({can, 10, 0, {}}));
  EXPECT_REFUSED("leaves no vacuum", build_pmt({can, 50, 0, {}}));
  EXPECT_REFUSED("leaves no vacuum", build_pmt({{{50, -2}, {50, 2}}, 2, 0, {}}));
  EXPECT_REFUSED("divides the vacuum", build_pmt({waist, 2, 10, {}}));
  EXPECT_REFUSED("cuts off a part of the vacuum", build_pmt({flange, 2, 10, {}}));
  EXPECT_REFUSED("from z = -18 to 18", build_pmt({can, 2, 19, {}}));
  EXPECT_REFUSED("from z = -18 to 18", build_pmt({can, 2, -18, {}}));
  EXPECT_REFUSED("more than once", build_pmt({dimple, 1, 15, {}}));
  EXPECT_REFUSED("leave the axis once", build_pmt({{{5, 0}, {9, 0}, {9, 9}, {5, 0}}, 1, 2, {}}));
  EXPECT_REFUSED("inside the glass", build_pmt({can, 2, 0, {{11, 15}, {5, 21}}}));
}

}  // namespace
}  // namespace aktis

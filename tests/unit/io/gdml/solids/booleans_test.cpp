// Booleans of Geant4's solids.
#include <G4Box.hh>
#include <G4Cons.hh>
#include <G4Ellipsoid.hh>
#include <G4IntersectionSolid.hh>
#include <G4MultiUnion.hh>
#include <G4Orb.hh>
#include <G4Sphere.hh>
#include <G4SubtractionSolid.hh>
#include <G4Torus.hh>
#include <G4Tubs.hh>
#include <G4UnionSolid.hh>

#include "geometry/shapes/booleans/boolean.hpp"
#include "tests/unit/io/gdml/solids/fixture.hpp"

namespace aktis {
namespace {

using At = G4Translate3D;

G4VSolid* box(double x, double y, double z) { return new G4Box("box", x / 2, y / 2, z / 2); }
G4VSolid* orb(double radius) { return new G4Orb("orb", radius); }

G4VSolid* rod(double radius, double height, double sweep = 2 * pi) {
  return new G4Tubs("rod", 0, radius, height / 2, 0, sweep);
}

G4VSolid* plus(G4VSolid* a, G4VSolid* b, const G4Transform3D& at = {}) {
  return new G4UnionSolid("union", a, b, at);
}

G4VSolid* minus(G4VSolid* a, G4VSolid* b, const G4Transform3D& at = {}) {
  return new G4SubtractionSolid("subtraction", a, b, at);
}

G4VSolid* both(G4VSolid* a, G4VSolid* b, const G4Transform3D& at = {}) {
  return new G4IntersectionSolid("intersection", a, b, at);
}

double cap_volume(double radius, double height) {
  return pi * height * height * (radius - height / 3);
}

/// The largest angle between a facet on the sphere and the sphere, in radians.
double worst_normal(const Mesh& mesh, const Vec3d& centre, double radius) {
  double worst = 0;
  for (const auto& [i, j, k] : mesh.triangles) {
    const Vec3d a = mesh.vertices[i] - centre, b = mesh.vertices[j] - centre;
    const Vec3d c = mesh.vertices[k] - centre, normal = normalized(cross(b - a, c - a));
    if (std::abs(dot(normal, a) / radius - 1) > 3e-3) continue;
    for (const Vec3d& p : {a, b, c}) worst = std::max(worst, norm(cross(normal, normalized(p))));
  }
  EXPECT_GT(worst, 0);
  return worst;
}

class SolidsWithCgal : public Solids {
  void SetUp() override {
    if (!booleans_available()) GTEST_SKIP() << "built without CGAL";
  }
};

TEST_F(Solids, CoaxialBooleans) {
  // A bulb with a neck, which Geant4's own mesher loses.
  const double rim = std::sqrt(100.0 * 100 - 40 * 40);
  expect_volume(plus(orb(100), rod(40, 100), At(0, 0, -100)),
                4e6 * pi / 3 + 1600 * pi * (150 - rim) - cap_volume(100, 100 - rim));
  expect_volume(minus(orb(5), orb(3), At(0, 0, 1)), 4 * pi * 98 / 3);
  G4VSolid* dome = make<G4Ellipsoid>(4, 4, 3, 0, 3);
  const G4Transform3D below = At(0, 0, -1) * G4RotateZ3D(0.1) * G4RotateX3D(pi);
  const Mesh capsule =
      expect_volume(plus(plus(rod(4, 2), dome, At(0, 0, 1)), dome, below), 96 * pi);
  EXPECT_EQ(capsule.vertices.size(), 2 + 2 * 24 * 96U);
  expect_volume(minus(rod(9, 6, 2), make<G4Torus>(0, 1, 5, 0, 2)), 486 - 10 * pi);
}

TEST_F(Solids, BooleansThatAreAPrimitive) {
  EXPECT_EQ(expect_primitive<Tube>(minus(rod(5, 4), rod(3, 4), G4RotateZ3D(1))).inner_radius, 3);
  EXPECT_NEAR(expect_primitive<Tube>(plus(rod(5, 4), rod(5, 2), At(0, 0, 3 + 1e-9))).height, 6,
              2e-9);
  expect_primitive<Sphere>(both(box(20, 20, 20), orb(5), At(1, 2, 3)));
  expect_primitive<Sphere>(minus(orb(5), box(2, 2, 2), At(6, 0, 0)));
}

TEST_F(Solids, EmptyBooleans) {
  EXPECT_EQ(converter.convert(*minus(rod(1, 1), box(4, 4, 4))).shape, nullptr);
  EXPECT_EQ(converter.convert(*minus(rod(1, 1), rod(1, 1))).shape, nullptr);
  EXPECT_EQ(converter.convert(*both(box(2, 2, 2), box(2, 2, 2), At(2, 0, 0))).shape, nullptr);
  expect_primitive<Box>(minus(box(4, 4, 4), minus(rod(1, 1), rod(2, 2))));
}

TEST_F(SolidsWithCgal, BooleansOfBoxesMayBeABoxOrNothing) {
  expect_primitive<Box>(minus(box(4, 4, 4), box(4, 4, 2), At(0, 0, 1)));
  expect_primitive<Box>(plus(box(4, 4, 4), box(4, 4, 2), At(0, 0, 3)));
  EXPECT_EQ(converter.convert(*minus(box(1, 1, 1), orb(1))).shape, nullptr);
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST_F(SolidsWithCgal, FacesWithinGeant4sToleranceAreFlush) {
  for (const double offset : {0.0, 4e-10, -4e-10, -1e-9}) {
    const G4Transform3D at = At(0, 0, 0.25 + offset) * G4RotateZ3D(0.3);
    EXPECT_NEAR(area(expect_volume(minus(box(4, 4, 1), box(2, 2, 0.5), at), 14)), 48 + 4, 1e-6);
    const G4Transform3D on_top = At(0, 0, 1 - offset) * G4RotateZ3D(0.3);
    EXPECT_NEAR(area(expect_volume(plus(box(4, 4, 1), box(2, 2, 1), on_top), 20)), 48 + 8, 1e-6);
  }
  const Mesh skin = expect_volume(minus(box(4, 4, 1), box(2, 2, 0.5), At(0, 0, 0.25 - 1e-5)), 14);
  EXPECT_NEAR(area(skin), 48 + 12, 1e-6);
}

TEST_F(SolidsWithCgal, OperandsMayTouchAlongAnEdge) {
  expect_volume(plus(box(2, 2, 2), box(2, 2, 2), At(2, 2, 0)), 16);
  expect_volume(minus(minus(box(8, 8, 2), box(2, 2, 2), At(1, 1, 0)), box(2, 2, 2), At(-1, -1, 0)),
                112);
  expect_volume(minus(box(4, 4, 2), rod(2, 2)), 32 - 8 * pi);
}

TEST_F(SolidsWithCgal, LongChains) {
  G4VSolid* plate = box(100, 100, 2);
  G4VSolid* hole = box(6, 6, 2);
  for (int row = 0; row < 8; ++row) {
    for (int i = 0; i < 10; ++i) plate = minus(plate, hole, At(9 * i - 40, 9 * row - 40, 0));
  }
  expect_volume(plate, 20000 - 80 * 72);

  G4VSolid* stairs = box(2, 2, 2);
  for (int i = 1; i <= 20; ++i) {
    stairs = minus(plus(stairs, box(2, 2, 2), At(2 * i, i, 0)), box(1, 1, 1), At(2 * i, i, 0.5));
  }
  expect_volume(stairs, 8 + 20 * 7);
}

TEST_F(SolidsWithCgal, ManySlenderOperandsGetFewerSegmentsAndAWarning) {
  G4VSolid* block = box(1000, 100, 100);
  G4VSolid* ring = make<G4Torus>(0, 2, 8, 0, 2 * pi);
  for (int i = 0; i < 3; ++i) {
    block = minus(minus(block, ring, At(40 * i, 0, 0)), orb(5), At(40 * i, 30, 0));
  }
  const Mesh mesh = mesh_of(converter.convert(*block));
  EXPECT_THAT(warnings, testing::ElementsAre(warning_of("operands-coarsened", "got 24 segments")));
  EXPECT_LT(mesh.triangles.size(), 6000U);
  const double cavities = 3 * (64 * pi * pi + 500 * pi / 3);
  EXPECT_NEAR(1e7 - signed_volume(mesh), cavities, 0.03 * cavities);
}

TEST_F(SolidsWithCgal, RotatedOperandsAndMultiUnions) {
  const G4Transform3D at = At(1, 0.5, 2) * G4Rotate3D(0.8, G4ThreeVector(1, 2, 3));
  G4VSolid* cut = minus(box(6, 5, 4), make<G4Cons>(0, 2, 0.5, 1, 3, 0.4, 4), at);
  expect_agreement(both(rod(3, 6), cut, at));
  expect_agreement(cut, true);
  expect_volume(both(rod(2, 9), rod(2, 9), G4RotateX3D(pi / 2)), 16.0 * 8 / 3);

  auto* multi = make<G4MultiUnion>();
  for (int i = 0; i < 3; ++i) multi->AddNode(*box(8, 2, 1), at * At(0, 0, i) * G4RotateZ3D(i));
  multi->Voxelize();
  expect_volume(multi, 48);
}

TEST_F(SolidsWithCgal, MirrorsAndLensesAreMeshedFinely) {
  const Mesh mirror = expect_agreement(make<G4Sphere>(2230, 2232, -0.7, 1.4, 0.1, 0.7));
  EXPECT_LT(worst_normal(mirror, {}, 2232), 0.006);
  EXPECT_LT(mirror.facet_error, 0.04);
  for (const Vec3d& axis : {Vec3d{0, 0, 1}, Vec3d{0.6, 0, 0.8}}) {
    const Vec3d centre = 198.0 * axis;
    const Mesh lens = expect_volume(both(orb(100), orb(100), At(centre.x, centre.y, centre.z)),
                                    2 * cap_volume(100, 1));
    EXPECT_LT(worst_normal(lens, {}, 100), 0.006);
    EXPECT_LT(lens.triangles.size(), 20'000U);
  }
}

}  // namespace
}  // namespace aktis

// Booleans of Geant4's solids.
#include <G4Box.hh>
#include <G4Cons.hh>
#include <G4Ellipsoid.hh>
#include <G4ExtrudedSolid.hh>
#include <G4IntersectionSolid.hh>
#include <G4MultiUnion.hh>
#include <G4Orb.hh>
#include <G4Sphere.hh>
#include <G4SubtractionSolid.hh>
#include <G4Torus.hh>
#include <G4Tubs.hh>
#include <G4UnionSolid.hh>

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

TEST_F(Solids, CoaxialBooleans) {
  // A bulb with a neck, which Geant4's own mesher loses.
  expect_agreement(plus(orb(100), rod(40, 100), At(0, 0, -100)));
  expect_agreement(minus(orb(5), orb(3), At(0, 0, 1)));
  G4VSolid* dome = make<G4Ellipsoid>(4, 4, 3, 0, 3);
  const G4Transform3D below = At(0, 0, -1) * G4RotateZ3D(0.1) * G4RotateX3D(pi);
  expect_agreement(plus(plus(rod(4, 2), dome, At(0, 0, 1)), dome, below));
  expect_agreement(minus(rod(9, 6, 2), make<G4Torus>(0, 1, 5, 0, 2)));
}

TEST_F(Solids, BooleansThatAreAPrimitive) {
  EXPECT_NEAR(expect_primitive<Tube>(minus(rod(5, 4), rod(3, 4), G4RotateZ3D(1))).inner_radius, 3,
              1e-14);
  for (const double sweep : {1.0, pi, 5.0}) {
    expect_primitive<Tube>(minus(rod(5, 4, sweep), rod(3, 9), At(0, 0, 1)));
    // These have the same surfaces as that tube.
    expect_agreement(minus(rod(5, 4), rod(3, 9, sweep)));
    expect_agreement(plus(rod(5, 4, sweep), rod(3, 4)));
  }
  EXPECT_NEAR(expect_primitive<Tube>(plus(rod(5, 4), rod(5, 2), At(0, 0, 3 + 1e-9))).height, 6,
              2e-9);
  expect_primitive<Sphere>(both(box(20, 20, 20), orb(5), At(1, 2, 3)));
  expect_primitive<Sphere>(minus(orb(5), box(2, 2, 2), At(5, 5, 0)));
}

TEST_F(Solids, EmptyBooleans) {
  EXPECT_EQ(converter.convert(*minus(rod(1, 1), box(4, 4, 4))).shape, nullptr);
  EXPECT_EQ(converter.convert(*minus(rod(1, 1), rod(1, 1))).shape, nullptr);
  EXPECT_EQ(converter.convert(*both(box(2, 2, 2), box(2, 2, 2), At(2, 0, 0))).shape, nullptr);
  expect_primitive<Box>(minus(box(4, 4, 4), minus(rod(1, 1), rod(2, 2))));
}

TEST_F(Solids, BooleansOfBoxesMayBeABoxOrNothing) {
  expect_primitive<Box>(minus(box(4, 4, 4), box(4, 4, 2), At(0, 0, 1)));
  expect_primitive<Box>(plus(box(4, 4, 4), box(4, 4, 2), At(0, 0, 3)));
  EXPECT_EQ(converter.convert(*minus(box(1, 1, 1), orb(1))).shape, nullptr);
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST_F(Solids, FacesWithinGeant4sToleranceAreFlush) {
  for (const double offset : {0.0, 4e-10, -4e-10, -1e-9}) {
    const G4Transform3D at = At(0, 0, 0.25 + offset) * G4RotateZ3D(0.3);
    EXPECT_NEAR(flat_area(expect_volume(minus(box(4, 4, 1), box(2, 2, 0.5), at), 14)), 48 + 4,
                1e-6);
    const G4Transform3D on_top = At(0, 0, 1 - offset) * G4RotateZ3D(0.3);
    EXPECT_NEAR(flat_area(expect_volume(plus(box(4, 4, 1), box(2, 2, 1), on_top), 20)), 48 + 8,
                1e-6);
  }
  const Boundary skin =
      expect_volume(minus(box(4, 4, 1), box(2, 2, 0.5), At(0, 0, 0.25 - 1e-5)), 14);
  EXPECT_NEAR(flat_area(skin), 48 + 12, 1e-6);
}

TEST_F(Solids, OperandsMayTouchAlongAnEdge) {
  expect_volume(plus(box(2, 2, 2), box(2, 2, 2), At(2, 2, 0)), 16);
  expect_volume(minus(minus(box(8, 8, 2), box(2, 2, 2), At(1, 1, 0)), box(2, 2, 2), At(-1, -1, 0)),
                112);
  expect_agreement(minus(box(4, 4, 2), rod(2, 2)));
}

TEST_F(Solids, LongChains) {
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

TEST_F(Solids, RotatedOperandsAndMultiUnions) {
  const G4Transform3D at = At(1, 0.5, 2) * G4Rotate3D(0.8, G4ThreeVector(1, 2, 3));
  G4VSolid* cut = minus(box(6, 5, 4), make<G4Cons>(0, 2, 0.5, 1, 3, 0.4, 4), at);
  expect_agreement(both(rod(3, 6), cut, at));
  expect_agreement(cut, true);
  expect_agreement(both(rod(2, 9), rod(2, 9), G4RotateX3D(pi / 2)));

  auto* multi = make<G4MultiUnion>();
  for (int i = 0; i < 3; ++i) multi->AddNode(*box(8, 2, 1), at * At(0, 0, i) * G4RotateZ3D(i));
  multi->Voxelize();
  expect_volume(multi, 48);
}

TEST_F(Solids, MirrorsAndLenses) {
  expect_agreement(make<G4Sphere>(2230, 2232, -0.7, 1.4, 0.1, 0.7));
  expect_agreement(both(orb(100), orb(100), At(198 * 0.6, 0, 198 * 0.8)));
}

TEST_F(Solids, TessellatedOperands) {
  const std::vector<G4TwoVector> corner{{0, 0}, {0, 4}, {2, 4}, {2, 2}, {4, 2}, {4, 0}};
  G4VSolid* angle = make<G4ExtrudedSolid>(corner, 3.0);
  expect_agreement(minus(angle, orb(1), At(2, 2, 0)));
  expect_agreement(both(rod(1, 9), angle, At(-2, -2, 0)));
}

}  // namespace
}  // namespace aktis

#include "tests/unit/io/gdml/navigation/random_solids.hpp"

#include <G4Box.hh>
#include <G4Cons.hh>
#include <G4CutTubs.hh>
#include <G4Ellipsoid.hh>
#include <G4EllipticalCone.hh>
#include <G4EllipticalTube.hh>
#include <G4ExtrudedSolid.hh>
#include <G4GenericPolycone.hh>
#include <G4Hype.hh>
#include <G4IntersectionSolid.hh>
#include <G4Orb.hh>
#include <G4Para.hh>
#include <G4Paraboloid.hh>
#include <G4Polycone.hh>
#include <G4Polyhedra.hh>
#include <G4ReflectedSolid.hh>
#include <G4ScaledSolid.hh>
#include <G4Sphere.hh>
#include <G4SubtractionSolid.hh>
#include <G4Tet.hh>
#include <G4Torus.hh>
#include <G4Trap.hh>
#include <G4Trd.hh>
#include <G4TriangularFacet.hh>
#include <G4Tubs.hh>
#include <G4UnionSolid.hh>
#include <utility>

namespace aktis::gdml_test {
namespace {

using CLHEP::deg;
using Kind = RandomSolids::Kind;

/// The numbers that each kind takes its own from.
struct Dimensions {
  double a = 0, b = 0, c = 0;
  double hole = 0;  ///< as a share of the radius
  double start = 0, sweep = 0, theta_start = 0, theta_end = 0, tilt = 0;
};

/// A solid that is reflected along an axis. G4ReflectedSolid gives it a box that is upside down in
/// z, and a union denies all points beyond the boxes of its operands.
class MirroredSolid : public G4ReflectedSolid {
 public:
  MirroredSolid(G4VSolid* solid, const G4Reflect3D& mirror) : G4ReflectedSolid("", solid, mirror) {}

  void BoundingLimits(G4ThreeVector& lower, G4ThreeVector& upper) const override {
    GetConstituentMovedSolid()->BoundingLimits(lower, upper);
    for (int i = 0; i < 3; ++i) {
      if (GetDirectTransform3D()(i, i) < 0) lower[i] = -std::exchange(upper[i], -lower[i]);
    }
  }
};

G4VSolid* octahedron(double a, double b, double c) {
  auto* solid = new G4TessellatedSolid("octahedron");
  for (int i = 0; i < 8; ++i) {
    const G4ThreeVector x(i % 2 == 0 ? a : -a, 0, 0), y(0, i % 4 < 2 ? b : -b, 0);
    const G4ThreeVector z(0, 0, i < 4 ? c : -c);
    const bool outwards = x.cross(y).dot(z) > 0;
    solid->AddFacet(new G4TriangularFacet(x, outwards ? y : z, outwards ? z : y, ABSOLUTE));
  }
  solid->SetSolidClosed(true);
  return solid;
}

/// The kinds that have an inner radius; null for the others.
G4VSolid* hollow_solid(Kind kind, const Dimensions& d, double grow, std::optional<double> inner) {
  const auto [a, b, c, hole, start, sweep, theta_start, theta_end, tilt] = d;
  const auto in = [&](double radius) { return inner ? radius + *inner : d.hole * radius; };
  const double z[] = {-c, -c / 2, c / 2, c}, outer[] = {a + grow, b + grow, b + grow, c + grow};
  const double bore[] = {in(a), in(b), in(b), in(c)};
  switch (kind) {
    case Kind::tube:
      return new G4Tubs("", in(a), a + grow, c, start, sweep);
    case Kind::cone:
      return new G4Cons("", in(a), a + grow, in(b), b + grow, c, start, sweep);
    case Kind::polycone:
      return new G4Polycone("", start, sweep, 4, z, bore, outer);
    case Kind::polyhedra:
      return new G4Polyhedra("", start, sweep, 6, 4, z, bore, outer);
    case Kind::sphere:
      return new G4Sphere("", in(a), a + grow, start, sweep, theta_start, theta_end - theta_start);
    case Kind::torus:
      return new G4Torus("", in(a / 2), a / 2 + grow, a / 2 + b, start, sweep);
    case Kind::hyperboloid:
      return new G4Hype("", in(a), a + grow, inner || hole > 0 ? tilt : 0, tilt, c);
    case Kind::cut_tube:
      return new G4CutTubs("", in(a), a + grow, c + 5, start, sweep, {0, tilt / 2, -1},
                           {0.2, -0.1, 1});
    default:
      return nullptr;
  }
}

G4VSolid* full_solid(Kind kind, const Dimensions& d, double grow) {
  const double a = d.a + grow, b = d.b + grow, c = d.c, h = d.c + grow;
  switch (kind) {
    case Kind::box:
      return new G4Box("", a, b, c);
    case Kind::trd:
      return new G4Trd("", a, b, h, a, c);
    case Kind::para:
      return new G4Para("", a, b, c, d.tilt, 0.3, d.start);
    case Kind::orb:
      return new G4Orb("", a);
    case Kind::generic_polycone: {
      // It has a step, an apex and a funnel.
      const double r[] = {0, a, a, a + 5, a + 5, 0};
      const double z[] = {-c / 2, -c * (1 + grow / (2 * d.a)), 0, 0, c / 2, h};
      return new G4GenericPolycone("", d.start, d.sweep, 6, r, z);
    }
    case Kind::ellipsoid:
      return new G4Ellipsoid("", a, b, h, d.theta_start > 0 ? -c / 2 : -99,
                             d.theta_end < pi ? c / 4 : 99);
    case Kind::elliptical_tube:
      return new G4EllipticalTube("", a, b, c);
    case Kind::elliptical_cone:
      return new G4EllipticalCone("", d.a / c / 2, d.b / c / 2, h, d.hole > 0 ? c / 2 : c);
    case Kind::paraboloid:
      return new G4Paraboloid("", c, d.hole * d.a + grow, a);
    case Kind::trap:
      return new G4Trap("", c, d.tilt, d.start, a, b, b + 2, 0.2, a, b, b + 2, 0.2);
    case Kind::tet:
      return new G4Tet("", {a, a, a}, {a, -a, -a}, {-a, a, -a}, {-a, -a, a});
    case Kind::extruded:
      return new G4ExtrudedSolid("", {{-a, -b}, {-a, b}, {0, b}, {0, 0}, {a, 0}, {a, -b}}, c, {}, 1,
                                 {}, d.hole > 0 ? d.hole : 1);
    default:
      return octahedron(a, b, h);
  }
}

}  // namespace

double RandomSolids::between(double lower, double upper, double grid) {
  const double value = rng.between(lower, upper);
  return on_grid_ ? grid * std::round(value / grid) : value;
}

G4Transform3D RandomSolids::placement(double reach) {
  const Vec3d shift{between(-reach, reach, 5), between(-reach, reach, 5),
                    between(-reach, reach, 5)};
  const Vec3d turns{between(0, 360, 45), between(0, 180, 90), between(0, 360, 45)};
  if (rng.below(3) == 0) return G4TranslateZ3D(shift.z) * G4RotateZ3D(turns.x * deg);
  return {G4RotationMatrix(turns.x * deg, turns.y * deg, turns.z * deg), to_geant4(shift)};
}

G4ThreeVector RandomSolids::direction() {
  const Vec3d a{between(-1, 1, 1), between(-1, 1, 1), between(-1, 1, 1)};
  return norm(a) > 0 ? to_geant4(normalized(a)) : direction();
}

SolidFamily RandomSolids::family(Kind kind, bool whole) {
  const auto perhaps = [&](double value, double otherwise) {
    return whole || rng.below(2) == 0 ? otherwise : value;
  };
  Dimensions d{between(5, 20, 5), between(5, 20, 5), between(5, 20, 5)};
  d.hole = perhaps(between(0.2, 0.8, 0.25), 0);
  d.sweep = perhaps(between(30, 330, 45), 360) * deg;
  d.start = between(0, 360 - d.sweep / deg, 45) * deg;
  d.theta_start = perhaps(between(20, 100, 45), 0) * deg;
  d.theta_end = perhaps(between(d.theta_start / deg + 25, 155, 45) * deg, pi);
  d.tilt = between(0, 0.6, 0.3);
  return [kind, d](double outer, std::optional<double> inner) -> G4VSolid* {
    if (G4VSolid* solid = hollow_solid(kind, d, outer, inner)) return solid;
    G4VSolid* full = full_solid(kind, d, outer);
    return inner ? combined<G4SubtractionSolid>(full, full_solid(kind, d, *inner)) : full;
  };
}

SolidFamily RandomSolids::transformed(SolidFamily plain) {
  const Vec3d scale{between(0.5, 1.5, 0.5), between(0.5, 1.5, 0.5), between(0.5, 1.5, 0.5)};
  const int choice = rng.below(8);
  return [=, make = std::move(plain)](double outer, std::optional<double> inner) {
    G4VSolid* solid = make(outer, inner);
    if (choice < 2) solid = new G4ScaledSolid("", solid, G4Scale3D(scale.x, scale.y, scale.z));
    if (choice == 1) solid = new MirroredSolid(solid, G4ReflectX3D());
    if (choice == 2) solid = new MirroredSolid(solid, G4ReflectZ3D());
    return solid;
  };
}

G4VSolid* RandomSolids::convex() {
  const Kind choices[] = {box,
                          tube,
                          cone,
                          orb,
                          ellipsoid,
                          ellipsoid,
                          paraboloid,
                          cut_tube,
                          tessellated,
                          elliptical_tube,
                          elliptical_cone};
  return transformed(family(choices[rng.below(std::size(choices))], true))(0, {});
}

G4VSolid* RandomSolids::boolean(int operands) {
  const SolidFamily make = family();
  if (operands == 1) return make(0, {});
  // Two copies of one solid on one axis have curved faces in common.
  const bool twice = operands == 2 && rng.below(3) == 0;
  const int right = rng.below(2) == 0 ? 1 : 1 + rng.below(operands - 1);
  G4VSolid* a = twice ? make(0, {}) : boolean(operands - right);
  G4VSolid* b = twice ? make(0, {}) : boolean(right);
  const double shift = rng.below(2) == 0 ? 0 : between(-10, 10, 5);
  const G4Transform3D where =
      twice ? G4TranslateZ3D(shift) * G4RotateZ3D(between(30, 330, 45) * deg) : placement(8);
  const int operation = rng.below(8);
  if (operation < 3) return combined<G4SubtractionSolid>(a, b, where);
  if (operation < 6) return combined<G4UnionSolid>(a, b, where);
  return combined<G4IntersectionSolid>(a, b, where);
}

}  // namespace aktis::gdml_test

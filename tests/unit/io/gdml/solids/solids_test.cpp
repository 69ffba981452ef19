// Each kind of solid, against Geant4's Inside() and, if it is a mesh, the formula for its volume.
#include <G4Box.hh>
#include <G4Cons.hh>
#include <G4CutTubs.hh>
#include <G4DisplacedSolid.hh>
#include <G4Ellipsoid.hh>
#include <G4EllipticalCone.hh>
#include <G4EllipticalTube.hh>
#include <G4ExtrudedSolid.hh>
#include <G4GenericPolycone.hh>
#include <G4GenericTrap.hh>
#include <G4Hype.hh>
#include <G4Orb.hh>
#include <G4Para.hh>
#include <G4Paraboloid.hh>
#include <G4Polycone.hh>
#include <G4Polyhedra.hh>
#include <G4ReflectedSolid.hh>
#include <G4ScaledSolid.hh>
#include <G4Sphere.hh>
#include <G4Tet.hh>
#include <G4Torus.hh>
#include <G4Trap.hh>
#include <G4Trd.hh>
#include <G4TriangularFacet.hh>
#include <G4Tubs.hh>
#include <G4TwistedBox.hh>
#include <G4TwistedTrap.hh>
#include <G4TwistedTrd.hh>
#include <G4TwistedTubs.hh>

#include "tests/support/warnings.hpp"
#include "tests/unit/io/gdml/solids/fixture.hpp"

namespace aktis {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using Numbers = std::vector<double>;
using Polygon = std::vector<G4TwoVector>;

/// Exact for a cross-section that is quadratic in z.
double prismatoid(double height, double bottom, double middle, double top) {
  return height * (bottom + 4 * middle + top) / 6;
}

G4Polycone* polycone(double sweep, const Numbers& z, const Numbers& inner, const Numbers& outer) {
  return new G4Polycone("piece", 20 * degree, sweep * degree, static_cast<int>(z.size()), z.data(),
                        inner.data(), outer.data());
}

G4Polyhedra* polyhedra(double sweep, int sides, const Numbers& z, const Numbers& inner,
                       const Numbers& outer) {
  return new G4Polyhedra("piece", 20 * degree, sweep * degree, sides, static_cast<int>(z.size()),
                         z.data(), inner.data(), outer.data());
}

/// A corner of a cube of side 6, with its first `faces` faces. The apex of the last is moved.
G4TessellatedSolid* tetrahedron(int faces, double crack) {
  const G4ThreeVector o, x(6, 0, 0), y(0, 6, 0), z(0, 0, 6), moved(0, 0, 6 + crack);
  const std::array<std::array<G4ThreeVector, 3>, 4> corners{
      {{o, y, x}, {o, x, z}, {o, z, y}, {x, y, moved}}};
  auto* solid = new G4TessellatedSolid("facets");
  for (int i = 0; i < faces; ++i) {
    solid->AddFacet(new G4TriangularFacet(corners[i][0], corners[i][1], corners[i][2], ABSOLUTE));
  }
  solid->SetSolidClosed(true);
  return solid;
}

TEST_F(Solids, BoxesSpheresAndTubesAreExact) {
  const auto box = expect_primitive<Box>(make<G4Box>(1.1, 2.2, 3.3));
  EXPECT_THAT((Numbers{box.size.x, box.size.y, box.size.z}), ElementsAre(2.2, 4.4, 6.6));
  EXPECT_EQ(expect_primitive<Sphere>(make<G4Orb>(7.7)).radius, 7.7);
  const auto tube = expect_primitive<Tube>(make<G4Tubs>(2, 3, 4, 30 * degree, 200 * degree));
  EXPECT_THAT(
      (Numbers{tube.inner_radius, tube.radius, tube.height, tube.start_angle, tube.sweep_angle}),
      ElementsAre(2, 3, 8, 30, 200));
}

TEST_F(Solids, OtherKindsAreExactWhereTheyCanBe) {
  expect_primitive<Box>(make<G4Trd>(1, 1, 2, 2, 3));
  expect_primitive<Box>(make<G4Para>(1, 2, 3, 0, 0, 0));
  expect_primitive<Box>(polyhedra(360, 4, {1, 5}, {0, 0}, {2, 2}));
  expect_primitive<Box>(make<G4ExtrudedSolid>(Polygon{{0, 0}, {0, 1}, {3, 1}, {3, 0}}, 2.0));
  expect_primitive<Tube>(make<G4Cons>(1, 2, 1, 2, 3, 1, 2));
  expect_primitive<Tube>(polycone(100, {9, 5, 1}, {1, 1, 1}, {3, 3, 3}));
  expect_primitive<Tube>(make<G4EllipticalTube>(2, 2, 3));
  expect_primitive<Tube>(make<G4Hype>(1, 2, 0, 0, 3));
  expect_primitive<Sphere>(make<G4Sphere>(0, 5, 0, 2 * pi, 0, pi));
  expect_primitive<Sphere>(make<G4Ellipsoid>(5, 5, 5));
  EXPECT_EQ(expect_primitive<Sphere>(make<G4ScaledSolid>(make<G4Orb>(2), G4Scale3D(3))).radius, 6);
}

TEST_F(Solids, FlatFaces) {
  expect_volume(make<G4Trd>(1, 3, 2, 4, 5), prismatoid(10, 8, 24, 48));
  expect_volume(make<G4Trd>(2, 0, 3, 3, 5), 120);
  expect_volume(make<G4Trd>(2, 0, 3, 0, 5), 80);
  expect_volume(make<G4Para>(1, 2, 3, 0.3, 0.4, 2.0), 48);
  expect_volume(make<G4Trap>(5, 0.3, 1.0, 2, 1, 2, 0.2, 4, 2, 4, 0.2), prismatoid(10, 12, 27, 48));
  expect_volume(make<G4Tet>(G4ThreeVector(1, 1, 1), G4ThreeVector(1, 4, 1), G4ThreeVector(3, 1, 1),
                            G4ThreeVector(1, 1, 5)),
                4);
  const std::vector<G4ExtrudedSolid::ZSection> sections{
      {0, {0, 0}, 1}, {3, {1, 2}, 2}, {5, {0, 0}, 2}};
  expect_volume(
      make<G4ExtrudedSolid>(Polygon{{0, 0}, {0, 2}, {1, 2}, {1, 1}, {2, 1}, {2, 0}}, sections),
      prismatoid(3, 3, 6.75, 12) + 24);
  expect_volume(polyhedra(360, 6, {0, 4}, {1, 1}, {2, 2}), 6 * std::tan(30 * degree) * 3 * 4);
  expect_volume(polyhedra(150, 3, {0, 4}, {0, 0}, {3, 0}), 3 * std::tan(25 * degree) * 9 * 4 / 3);
  expect_volume(polyhedra(70, 1, {0, 4}, {0, 0}, {3, 3}), std::tan(35 * degree) * 9 * 4);
}

TEST_F(Solids, ConesAndPolycones) {
  expect_agreement(make<G4Cons>(0, 4, 1, 2, 3, -0.5, 4));
  expect_agreement(make<G4Cons>(0, 4, 0, 0, 3, 0, 2 * pi));
  expect_agreement(polycone(270, {0, 2, 2, 5}, {1, 1, 0, 0}, {2, 2, 4, 3}));
  expect_agreement(polycone(360, {0, 2, 4}, {0, 0, 0}, {2, 1e-3, 2}));
  const Numbers r{2, 5, 2}, z{0, 1, 4};
  expect_agreement(make<G4GenericPolycone>(0, pi, 3, r.data(), z.data()));
  expect_agreement(make<G4CutTubs>(1, 2, 5, 0, 2 * pi, G4ThreeVector(0, -0.6, -0.8),
                                   G4ThreeVector(0.6, 0, 0.8)));
  expect_agreement(
      make<G4CutTubs>(0, 2, 5, 0, pi, G4ThreeVector(0, 0, -1), G4ThreeVector(0, 0.6, 0.8)));
}

TEST_F(Solids, ProfilesThatTouchOrCrossThemselves) {
  const Numbers z{0, 1, 2, 3, 4}, inner{1, 2, 2, 1, 1}, outer{3, 2, 2, 3, 3};
  const double squares = 3 * 8 * 2 / 3.0;  // the integral of outer^2 - inner^2
  // Geant4's Inside() takes either side of a wall without thickness for the solid.
  const Boundary rings = boundary_of(converter.convert(*polycone(360, z, inner, outer)));
  for (const double at : {0.5, 1.5, 2.5}) EXPECT_EQ(rings.winding({2, 0, at}), at == 1.5 ? 0 : 1);
  EXPECT_GT(rings.distance({2, 0, 1.5}, 1), 0.4);
  EXPECT_NEAR(boundary_of(converter.convert(*polyhedra(150, 3, z, inner, outer))).volume(),
              3 * std::tan(25 * degree) * squares, 1e-12);
  expect_agreement(polycone(360, {0, 1, 2}, {1, 2, 1}, {3, 2, 3}));
  expect_agreement(make<G4Cons>(1, 3, 3, 1, 2, 0, 2 * pi));
}

TEST_F(Solids, CurvedProfiles) {
  expect_agreement(make<G4Sphere>(3, 5, 0, 2 * pi, 0, pi));
  expect_agreement(make<G4Sphere>(0, 5, 0, 2 * pi, pi / 2, pi));
  expect_agreement(make<G4Sphere>(3, 5, 1, 4, 0.5, 2));
  expect_agreement(make<G4Torus>(0, 2, 5, 0, 2 * pi));
  expect_agreement(make<G4Torus>(1, 2, 5, 1, 2));
  expect_agreement(make<G4Paraboloid>(3, 0, 4));
  expect_agreement(make<G4Paraboloid>(3, 2, 4));
  expect_agreement(make<G4Hype>(1, 3, std::atan(0.5), pi / 4, 2));
  expect_agreement(make<G4Hype>(0, 3, std::atan(0.5), 0, 2));
}

TEST_F(Solids, EllipticalKinds) {
  expect_agreement(make<G4EllipticalTube>(2, 5, 3));
  expect_agreement(make<G4EllipticalCone>(0.5, 0.25, 8, 4));
  expect_agreement(make<G4EllipticalCone>(0.5, 0.25, 8, 20));
  expect_agreement(make<G4Ellipsoid>(2, 3, 4));
  expect_agreement(make<G4Ellipsoid>(2, 3, 4, -1, 3));
  expect_agreement(make<G4Ellipsoid>(3, 3, 2, 0, 9));
}

TEST_F(Solids, TwistedKinds) {
  expect_volume(make<G4TwistedBox>(-80 * degree, 2, 3, 5), 240);
  expect_volume(make<G4TwistedTrd>(1, 3, 2, 4, 5, 30 * degree), prismatoid(10, 8, 24, 48));
  expect_volume(make<G4TwistedTrap>(40 * degree, 5, 0.3, 1.0, 2, 1, 2, 4, 2, 4, 0.2),
                prismatoid(10, 12, 27, 48));
  // The ends' area, 8, shrinks by cos^2 of half the twist at the waist.
  expect_volume(make<G4TwistedTubs>(60 * degree, 3, 5, 4, 1.0), prismatoid(8, 8, 6, 8));
  expect_volume(make<G4TwistedTubs>(-60 * degree, 3, 5, 4, 2.5), prismatoid(8, 20, 15, 20));
  const Polygon square{{-2, -2}, {-2, 2}, {2, 2}, {2, -2}};
  const auto under = [&](const Polygon& top) {
    Polygon corners = square;
    corners.insert(corners.end(), top.begin(), top.end());
    return make<G4GenericTrap>(3, corners);
  };
  expect_volume(under({{-2, 0}, {0, 2}, {2, 0}, {0, -2}}), prismatoid(6, 16, 10, 8));
  expect_volume(under({{-1, -1}, {-1, -1}, {1, 1}, {1, 1}}), prismatoid(6, 16, 6, 0));
  expect_volume(under({{0, 1}, {0, 1}, {0, 1}, {0, 1}}), 32);
}

TEST_F(Solids, ASlenderTwistedSolidHasCloseNormals) {
  const G4VSolid* strip = make<G4TwistedBox>(89 * degree, 10, 2, 200);
  const ConvertedSolid converted = converter.convert(*strip);
  const Mesh& mesh = std::get<Mesh>(*converted.shape);
  EXPECT_LE(mesh.triangles.size(), 8 * 96 * 96 + 200U);
  double worst = 0;
  for (std::size_t i = 0; i < mesh.triangles.size(); i += 101) {
    const Vec3d p = triangle_of(mesh, i).centroid();
    const G4ThreeVector normal = strip->SurfaceNormal({p.x, p.y, p.z});
    worst = std::max(worst, norm(Vec3d{normal.x(), normal.y(), normal.z()} -
                                 normalized(normal_of(mesh, mesh.triangles[i]))));
  }
  EXPECT_LT(worst, 2e-3);
}

TEST_F(Solids, MovedScaledAndMirrored) {
  const G4Transform3D move = G4Translate3D(1, 2, 3) * G4Rotate3D(0.7, G4ThreeVector(1, 2, -3));
  for (G4VSolid* solid : std::initializer_list<G4VSolid*>{
           make<G4Tubs>(1, 2, 3, 0.3, 2), make<G4Box>(1, 2, 3),
           make<G4Cons>(0, 4, 1, 2, 3, -0.5, 2), polyhedra(360, 5, {0, 4}, {1, 1}, {2, 3}),
           make<G4Sphere>(3, 5, 1, 2, 0.5, 1)}) {
    expect_agreement(solid, true);
    expect_agreement(make<G4DisplacedSolid>(solid, move));
    expect_agreement(make<G4DisplacedSolid>(solid, move), true);
    expect_agreement(make<G4ReflectedSolid>(solid, G4ReflectX3D()));
    expect_agreement(make<G4ScaledSolid>(solid, G4Scale3D(2, 3, 0.5)));
  }
  expect_primitive<Tube>(make<G4DisplacedSolid>(make<G4Tubs>(1, 2, 3, 0.3, 2), move));
  expect_primitive<Box>(make<G4DisplacedSolid>(make<G4Box>(1, 2, 3), move));
}

TEST_F(Solids, FacetsAreRepairedOrRefusedByName) {
  expect_volume(tetrahedron(4, 0), 36);
  EXPECT_TRUE(topology(std::get<Mesh>(*converter.convert(*tetrahedron(4, 1e-6)).shape)).closed);
  EXPECT_THAT(texts(warnings),
              ElementsAre(AllOf(HasSubstr("\"facets\""), HasSubstr("closed cracks"))));
  EXPECT_THAT(refusal(tetrahedron(3, 0)),
              HasSubstr("solid \"facets\" is not closed: it has a hole"));
}

TEST_F(Solids, ASolidThatChangesInPlaceIsConvertedAgain) {
  auto* cone = make<G4Cons>(0, 4, 0, 2, 3, 0, 2 * pi);
  const auto first = converter.convert(*cone).shape;
  cone->SetZHalfLength(6);
  expect_agreement(cone);
  cone->SetZHalfLength(3);
  EXPECT_EQ(converter.convert(*cone).shape, first);
  EXPECT_EQ(converter.convert(*make<G4Cons>(0, 4, 0, 2, 3, 0, 2 * pi)).shape, first);
}

TEST_F(Solids, SizesAndSegmentsAreChecked) {
  EXPECT_THAT(refusal(make<G4Box>(1, 1, 2e9)), HasSubstr("solid \"piece\": it reaches beyond"));
  EXPECT_THROW(SolidConverter(warnings, 50), InputError);
}

}  // namespace
}  // namespace aktis

#include <G4Box.hh>
#include <G4Cons.hh>
#include <G4CutTubs.hh>
#include <G4Ellipsoid.hh>
#include <G4EllipticalCone.hh>
#include <G4EllipticalTube.hh>
#include <G4GenericPolycone.hh>
#include <G4GenericTrap.hh>
#include <G4Hype.hh>
#include <G4Orb.hh>
#include <G4Para.hh>
#include <G4Paraboloid.hh>
#include <G4Polycone.hh>
#include <G4Polyhedra.hh>
#include <G4Sphere.hh>
#include <G4TessellatedSolid.hh>
#include <G4Tet.hh>
#include <G4Torus.hh>
#include <G4Trap.hh>
#include <G4Trd.hh>
#include <G4Tubs.hh>
#include <G4TwistedTubs.hh>
#include <G4VTwistedFaceted.hh>
#include <algorithm>

#include "geometry/mesh/repair.hpp"
#include "io/gdml/solids/loft.hpp"
#include "io/gdml/solids/revolved.hpp"
#include "io/gdml/solids/stages.hpp"
#include "io/meshes/mesh_file.hpp"

namespace aktis::solids {
namespace {

Vec3d to_vec(const G4ThreeVector& v) { return {v.x(), v.y(), v.z()}; }

template <class Content>
CsgNode leaf(Content content, const Affine& placement = {}) {
  return {std::move(content), placement};
}

AngleRange range(double start, double sweep) {
  const double degrees = to_degrees(sweep);
  return {to_degrees(start), degrees > 360 - 1e-6 ? 360 : degrees};
}

template <class Solid>
AngleRange range_of(const Solid& s) {
  return range(s.GetStartPhiAngle(), s.GetDeltaPhiAngle());
}

/// One end of a trapezoid: half its size in y, half its sizes in x at -y and +y, and its lean.
struct End {
  double y, low_x, high_x, tan_alpha;

  /// Corner k, counted anticlockwise.
  Point2 corner(int k) const {
    const double at_y = k < 2 ? -y : y, half = k < 2 ? low_x : high_x;
    return {at_y * tan_alpha + (k == 1 || k == 2 ? half : -half), at_y};
  }
};

CsgNode trapezoid(const End& bottom, const End& top, const Vec3d& top_centre) {
  Corners corners;
  for (int k = 0; k < 4; ++k) {
    corners[k] = Vec3d{bottom.corner(k).x, bottom.corner(k).y, 0} - top_centre;
    corners[k + 4] = Vec3d{top.corner(k).x, top.corner(k).y, 0} + top_centre;
  }
  return leaf(hexahedron(corners));
}

template <class Solid>
Vec3d top_centre_of(const Solid& s) {
  const G4ThreeVector axis = s.GetSymAxis();
  const double z = s.GetZHalfLength();
  return {z * axis.x() / axis.z(), z * axis.y() / axis.z(), z};
}

CsgNode convert_leaf(const G4Box& s, int /*segments*/) {
  const End end{s.GetYHalfLength(), s.GetXHalfLength(), s.GetXHalfLength(), 0};
  return trapezoid(end, end, {0, 0, s.GetZHalfLength()});
}

CsgNode convert_leaf(const G4Trd& s, int /*segments*/) {
  return trapezoid({s.GetYHalfLength1(), s.GetXHalfLength1(), s.GetXHalfLength1(), 0},
                   {s.GetYHalfLength2(), s.GetXHalfLength2(), s.GetXHalfLength2(), 0},
                   {0, 0, s.GetZHalfLength()});
}

CsgNode convert_leaf(const G4Para& s, int /*segments*/) {
  const End end{s.GetYHalfLength(), s.GetXHalfLength(), s.GetXHalfLength(), s.GetTanAlpha()};
  return trapezoid(end, end, top_centre_of(s));
}

CsgNode convert_leaf(const G4Trap& s, int /*segments*/) {
  return trapezoid(
      {s.GetYHalfLength1(), s.GetXHalfLength1(), s.GetXHalfLength2(), s.GetTanAlpha1()},
      {s.GetYHalfLength2(), s.GetXHalfLength3(), s.GetXHalfLength4(), s.GetTanAlpha2()},
      top_centre_of(s));
}

CsgNode convert_leaf(const G4GenericTrap& s, int segments) {
  Corners corners;
  for (int k = 0; k < 8; ++k) {
    const G4TwoVector vertex = s.GetVertex(k ^ 3);  // Geant4 keeps them clockwise
    corners[k] = {vertex.x(), vertex.y(), k < 4 ? -s.GetZHalfLength() : s.GetZHalfLength()};
  }
  return leaf(ruled_hexahedron(corners, segments));
}

CsgNode convert_leaf(const G4Tet& s, int /*segments*/) {
  Mesh mesh{{}, {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}}};
  for (const G4ThreeVector& vertex : s.GetVertices()) mesh.vertices.push_back(to_vec(vertex));
  orient_outwards(mesh);
  return leaf(std::move(mesh));
}

Vec3d rotated_by(double radians, Point2 point, double z) {
  const auto [sin, cos] = sincos_degrees(radians * 180 / pi);
  return {cos * point.x - sin * point.y, sin * point.x + cos * point.y, z};
}

CsgNode convert_leaf(const G4VTwistedFaceted& s, int segments) {
  const double lean = std::tan(s.GetAlpha());
  const Vec3d top_centre =
      rotated_by(s.GetPhi(), {s.GetDz() * std::tan(s.GetTheta()), 0}, s.GetDz());
  const auto surface = [&](int side, double u, double v) {
    const auto mix = [v](double bottom, double top) { return bottom + v * (top - bottom); };
    const End end{mix(s.GetDy1(), s.GetDy2()), mix(s.GetDx1(), s.GetDx3()),
                  mix(s.GetDx2(), s.GetDx4()), lean};
    const Point2 point = end.corner(side) + u * (end.corner((side + 1) % 4) - end.corner(side));
    return rotated_by((v - 0.5) * s.GetTwistAngle(), point, 0) + (2 * v - 1) * top_centre;
  };
  const int columns = twisted_columns(segments);
  return leaf(make_mesh(Loft{
      surface, {columns, columns, columns, columns}, twisted_slices(s.GetTwistAngle(), segments)}));
}

CsgNode convert_leaf(const G4TwistedTubs& s, int segments) {
  const auto surface = [&](int side, double u, double v) {
    const double z = s.GetEndZ(0) + v * (s.GetEndZ(1) - s.GetEndZ(0));
    const std::array<double, 4> outwards{u, 1, 1 - u, 0}, round{0, u, 1, 1 - u};
    const double waist =
        s.GetInnerRadius() + outwards[side] * (s.GetOuterRadius() - s.GetInnerRadius());
    return rotated_by((round[side] - 0.5) * s.GetDPhi(), {waist, waist * s.GetKappa() * z}, z);
  };
  const int across = twisted_columns(segments), around = twisted_slices(s.GetDPhi(), segments);
  const double turn = 2 * std::tan(s.GetPhiTwist() / 2);  // at the waist's rate, the fastest
  return leaf(make_mesh(Loft{surface,
                             {across, around, across, around},
                             twisted_slices(std::min(std::abs(turn), 4 * pi), segments)}));
}

Revolved cone(Point2 inner, Point2 outer, double half_height, const AngleRange& angles = {}) {
  return {{{{inner.x, -half_height},
            {outer.x, -half_height},
            {outer.y, half_height},
            {inner.y, half_height}}},
          angles};
}

template <class Solid>
Revolved tube_of(const Solid& s) {
  return cone({s.GetInnerRadius(), s.GetInnerRadius()}, {s.GetOuterRadius(), s.GetOuterRadius()},
              s.GetZHalfLength(), range_of(s));
}

CsgNode convert_leaf(const G4Tubs& s, int /*segments*/) { return leaf(tube_of(s)); }

CsgNode convert_leaf(const G4CutTubs& s, int segments) {
  const Vec3d low = to_vec(s.GetLowNorm()), high = to_vec(s.GetHighNorm());
  if (low.x == 0 && low.y == 0 && high.x == 0 && high.y == 0) return leaf(tube_of(s));
  Mesh mesh = revolved_mesh(canonical(tube_of(s), {}), segments);
  for (Vec3d& vertex : mesh.vertices) {
    const Vec3d& normal = vertex.z < 0 ? low : high;
    vertex.z -= (normal.x * vertex.x + normal.y * vertex.y) / normal.z;
  }
  mesh.facet_error /= std::min(std::abs(low.z), std::abs(high.z));
  return leaf(std::move(mesh));
}

CsgNode convert_leaf(const G4Cons& s, int /*segments*/) {
  // Geant4 opens an inner radius of 0 to 1e-6 mm if the other is not 0.
  const auto inner = [](double radius) { return radius < 1.001e-6 ? 0 : radius; };
  return leaf(cone({inner(s.GetInnerRadiusMinusZ()), inner(s.GetInnerRadiusPlusZ())},
                   {s.GetOuterRadiusMinusZ(), s.GetOuterRadiusPlusZ()}, s.GetZHalfLength(),
                   range_of(s)));
}

CsgNode convert_leaf(const G4EllipticalTube& s, int /*segments*/) {
  return leaf(cone({0, 0}, {s.GetDx(), s.GetDx()}, s.GetDz()),
              scaling(1, s.GetDy() / s.GetDx(), 1));
}

CsgNode convert_leaf(const G4EllipticalCone& s, int /*segments*/) {
  const double cut = s.GetZTopCut();
  return leaf(cone({0, 0}, s.GetSemiAxisX() * Point2{s.GetZMax() + cut, s.GetZMax() - cut}, cut),
              scaling(1, s.GetSemiAxisY() / s.GetSemiAxisX(), 1));
}

template <class Solid>
Revolved from_corners(const Solid& s) {
  Outline loop;
  for (int i = 0; i < s.GetNumRZCorner(); ++i) loop.push_back({s.GetCorner(i).r, s.GetCorner(i).z});
  return {{loop}, range(s.GetStartPhi(), s.GetEndPhi() - s.GetStartPhi())};
}

CsgNode convert_leaf(const G4Polycone& s, int /*segments*/) { return leaf(from_corners(s)); }
CsgNode convert_leaf(const G4GenericPolycone& s, int /*segments*/) { return leaf(from_corners(s)); }

CsgNode convert_leaf(const G4Polyhedra& s, int /*segments*/) {
  Revolved revolved = from_corners(s);
  revolved.sides = s.GetNumSide();
  return leaf(std::move(revolved));
}

CsgNode convert_leaf(const G4Orb& s, int /*segments*/) {
  SphericalShell shell;
  shell.radius = s.GetRadius();
  return leaf(shell);
}

CsgNode convert_leaf(const G4Sphere& s, int /*segments*/) {
  AngleRange polar = range(s.GetStartThetaAngle(), s.GetDeltaThetaAngle());
  if (polar.sweep > 180 - 1e-6) polar = {0, 180};
  return leaf(SphericalShell{s.GetInnerRadius(), s.GetOuterRadius(), polar, range_of(s)});
}

CsgNode convert_leaf(const G4Ellipsoid& s, int /*segments*/) {
  const double radius = s.GetDx(), height = s.GetDz();
  SphericalShell shell;
  shell.radius = radius;
  CsgNode whole = leaf(shell, scaling(1, s.GetDy() / radius, height / radius));
  const double low = s.GetZBottomCut(), high = s.GetZTopCut();
  if (low <= -height && high >= height) return whole;
  const double bottom = low * radius / height, top = high * radius / height;
  Revolved cut{{{{0, bottom}, {2 * radius, bottom}, {2 * radius, top}, {0, top}}}, {}};
  const Affine placement = whole.placement;
  return combined(std::move(whole), Operation::intersect, leaf(std::move(cut), placement));
}

CsgNode convert_leaf(const G4Torus& s, int segments) {
  Revolved revolved{{}, range(s.GetSPhi(), s.GetDPhi()), sagitta(s.GetRmax(), segments)};
  revolved.tube_radius = s.GetRmax();
  for (const double radius : {s.GetRmax(), s.GetRmin()}) {
    if (radius == 0) continue;
    const double sense = revolved.region.empty() ? 1 : -1;
    Outline& loop = revolved.region.emplace_back();
    for (int k = 0; k < segments; ++k) {
      const auto [sin, cos] = sincos_degrees(360.0 * k / segments);
      loop.push_back({s.GetRtor() + radius * cos, sense * radius * sin});
    }
  }
  return leaf(std::move(revolved));
}

CsgNode convert_leaf(const G4Paraboloid& s, int segments) {
  const double low = s.GetRadiusMinusZ(), high = s.GetRadiusPlusZ(), z = s.GetZHalfLength();
  const auto curve = [&](double r) {
    return Point2{r, z * (2 * ((r * r - low * low) / (high * high - low * low)) - 1)};
  };
  Outline loop{{0, z}, {0, -z}};
  const double error = append_curve(loop, curve, low, high, segments);
  return leaf(Revolved{{loop}, {}, error});
}

CsgNode convert_leaf(const G4Hype& s, int segments) {
  Outline loop;
  const auto add_side = [&](double waist, double stereo, double from) {
    const double slope = std::tan(stereo);
    const auto curve = [&](double z) { return Point2{norm(Point2{waist, slope * z}), z}; };
    return append_curve(loop, curve, from, -from, segments);
  };
  const double outer = add_side(s.GetOuterRadius(), s.GetOuterStereo(), -s.GetZHalfLength());
  const double inner = add_side(s.GetInnerRadius(), s.GetInnerStereo(), s.GetZHalfLength());
  return leaf(Revolved{{loop}, {}, std::max(outer, inner)});
}

/// Converts a tessellated solid, or an extruded one, which derives from it.
CsgNode from_facets(const G4TessellatedSolid& s, Warnings& warnings) {
  Mesh mesh;
  for (int i = 0; i < s.GetNumberOfFacets(); ++i) {
    const G4VFacet& facet = *s.GetFacet(i);
    const auto first = static_cast<std::uint32_t>(mesh.vertices.size());
    for (int k = 0; k < facet.GetNumberOfVertices(); ++k) {
      mesh.vertices.push_back(to_vec(facet.GetVertex(k)));
      if (k >= 2) mesh.triangles.push_back({first, first + k - 1, first + k});
    }
  }
  return leaf(prepare_mesh(std::move(mesh), name_of(s), 1, MeshUse::faulty_solid, warnings));
}

template <class Kind, class... Others>
std::optional<CsgNode> convert_first_match(const G4VSolid& solid, int segments) {
  if (const auto* kind = dynamic_cast<const Kind*>(&solid)) return convert_leaf(*kind, segments);
  if constexpr (sizeof...(Others) > 0) return convert_first_match<Others...>(solid, segments);
  return {};
}

}  // namespace

std::optional<CsgNode> read_leaf(const G4VSolid& solid, int segments, Warnings& warnings) {
  if (const auto* facets = dynamic_cast<const G4TessellatedSolid*>(&solid)) {
    return from_facets(*facets, warnings);
  }
  return convert_first_match<G4Box, G4Tubs, G4Trd, G4Para, G4Trap, G4GenericTrap, G4Tet, G4Cons,
                             G4CutTubs, G4Polycone, G4GenericPolycone, G4Polyhedra, G4Orb, G4Sphere,
                             G4Ellipsoid, G4EllipticalTube, G4EllipticalCone, G4Torus, G4Paraboloid,
                             G4Hype, G4VTwistedFaceted, G4TwistedTubs>(solid, segments);
}

}  // namespace aktis::solids

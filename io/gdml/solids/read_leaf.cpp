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
#include "geometry/shapes/csg/simplify.hpp"
#include "io/gdml/solids/loft.hpp"
#include "io/gdml/solids/profiles.hpp"
#include "io/gdml/solids/read_solid.hpp"
#include "io/meshes/mesh_file.hpp"

namespace aktis::solids {
namespace {

Vec3d to_vec(const G4ThreeVector& v) { return {v.x(), v.y(), v.z()}; }

template <class Content>
CsgNode leaf(Content content, const Affine& placement = {}) {
  return {std::move(content), placement};
}

AngleRange range(double start, double sweep) {
  const double degrees = to_round_degrees(sweep);
  return {to_round_degrees(start), degrees > 360 - 1e-6 ? 360 : degrees};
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
  return leaf(mesh_loft(surface, segments));
}

CsgNode convert_leaf(const G4TwistedTubs& s, int segments) {
  const auto surface = [&](int side, double u, double v) {
    const double z = s.GetEndZ(0) + v * (s.GetEndZ(1) - s.GetEndZ(0));
    const std::array<double, 4> outwards{u, 1, 1 - u, 0}, round{0, u, 1, 1 - u};
    const double waist =
        s.GetInnerRadius() + outwards[side] * (s.GetOuterRadius() - s.GetInnerRadius());
    return rotated_by((round[side] - 0.5) * s.GetDPhi(), {waist, waist * s.GetKappa() * z}, z);
  };
  return leaf(mesh_loft(surface, segments));
}

Contour straight_wall(double bottom_radius, double top_radius, double half_height) {
  return {line({bottom_radius, -half_height}, {top_radius, half_height})};
}

CsgNode frustum(double bottom_radius, double top_radius, double half_height) {
  return between_walls(straight_wall(0, 0, half_height),
                       straight_wall(bottom_radius, top_radius, half_height), {});
}

template <class Solid>
CsgNode tube_of(const Solid& s, double half_height) {
  return between_walls(straight_wall(s.GetInnerRadius(), s.GetInnerRadius(), half_height),
                       straight_wall(s.GetOuterRadius(), s.GetOuterRadius(), half_height),
                       range_of(s));
}

CsgNode convert_leaf(const G4Tubs& s, int /*segments*/) { return tube_of(s, s.GetZHalfLength()); }

/// A longer tube less a block beyond each cut. One block between the cuts would not do, as their
/// planes may meet just outside the tube.
CsgNode convert_leaf(const G4CutTubs& s, int /*segments*/) {
  const Vec3d low = to_vec(s.GetLowNorm()), high = to_vec(s.GetHighNorm());
  const auto slope = [](const Vec3d& n) { return (std::abs(n.x) + std::abs(n.y)) / std::abs(n.z); };
  const double steepest = std::max(slope(low), slope(high)), z = s.GetZHalfLength();
  if (steepest == 0) return tube_of(s, z);
  const double width = 1.25 * s.GetOuterRadius(), reach = z + (steepest + 0.25) * width;
  Boolean cut{Operation::subtract, {tube_of(s, reach)}};
  for (const Vec3d& normal : {low, high}) {
    const double sign = normal.z < 0 ? -1 : 1;
    const int on_cut = sign < 0 ? 4 : 0;
    Corners corners;
    for (int k = 0; k < 4; ++k) {
      const auto [x, y] = End{width, width, width, 0}.corner(k);
      corners[on_cut + k] = {x, y, sign * z - (normal.x * x + normal.y * y) / normal.z};
      corners[4 - on_cut + k] = {x, y, sign * (reach + width)};
    }
    cut.operands.push_back(leaf(hexahedron(corners)));
  }
  return leaf(std::move(cut));
}

CsgNode convert_leaf(const G4Cons& s, int /*segments*/) {
  // Geant4 opens an inner radius of 0 to 1e-6 mm if the other is not 0.
  const auto inner = [](double radius) { return radius < 1.001e-6 ? 0 : radius; };
  const double z = s.GetZHalfLength();
  return between_walls(
      straight_wall(inner(s.GetInnerRadiusMinusZ()), inner(s.GetInnerRadiusPlusZ()), z),
      straight_wall(s.GetOuterRadiusMinusZ(), s.GetOuterRadiusPlusZ(), z), range_of(s));
}

CsgNode convert_leaf(const G4EllipticalTube& s, int /*segments*/) {
  return leaf(frustum(s.GetDx(), s.GetDx(), s.GetDz()).content,
              scaling(1, s.GetDy() / s.GetDx(), 1));
}

CsgNode convert_leaf(const G4EllipticalCone& s, int /*segments*/) {
  const double cut = s.GetZTopCut(), slope = s.GetSemiAxisX();
  return leaf(frustum(slope * (s.GetZMax() + cut), slope * (s.GetZMax() - cut), cut).content,
              scaling(1, s.GetSemiAxisY() / slope, 1));
}

template <class Solid>
CsgNode from_corners(const Solid& s, int sides) {
  Outline loop;
  for (int i = 0; i < s.GetNumRZCorner(); ++i) loop.push_back({s.GetCorner(i).r, s.GetCorner(i).z});
  return swept_polygon(loop, range(s.GetStartPhi(), s.GetEndPhi() - s.GetStartPhi()), sides);
}

CsgNode convert_leaf(const G4Polycone& s, int /*segments*/) { return from_corners(s, 0); }
CsgNode convert_leaf(const G4GenericPolycone& s, int /*segments*/) { return from_corners(s, 0); }
CsgNode convert_leaf(const G4Polyhedra& s, int /*segments*/) {
  return from_corners(s, s.GetNumSide());
}

/// `polar` is measured from +z.
CsgNode spherical_shell(double inner, double outer, const AngleRange& polar,
                        const AngleRange& angles) {
  const auto at = [](double radius, double degrees) {
    const auto [sin, cos] = sincos_degrees(degrees > 180 - 1e-6 ? 180 : degrees);
    return Point2{radius * sin, radius * cos};
  };
  const double top = polar.start, bottom = polar.start + polar.sweep;
  const auto meridian = [&](double r) {
    return elliptic_arc(at(r, bottom), at(r, top), {}, {r, r}, true);
  };
  Contour arcs{meridian(outer)};
  if (inner > 0) {
    arcs.push_back(reversed(meridian(inner)));
  } else {
    arcs.push_back(line(at(outer, top), {}));
  }
  return leaf(Revolved{{closed(arcs)}, angles});
}

CsgNode convert_leaf(const G4Orb& s, int /*segments*/) {
  return spherical_shell(0, s.GetRadius(), {0, 180}, {});
}

CsgNode convert_leaf(const G4Sphere& s, int /*segments*/) {
  return spherical_shell(s.GetInnerRadius(), s.GetOuterRadius(),
                         range(s.GetStartThetaAngle(), s.GetDeltaThetaAngle()), range_of(s));
}

CsgNode convert_leaf(const G4Ellipsoid& s, int /*segments*/) {
  const double radius = s.GetDx(), height = s.GetDz();
  const auto at = [&](double cut) {
    const double z = std::clamp(cut, -height, height);
    return Point2{radius * std::sqrt((height - z) * (height + z)) / height, z};
  };
  const Arc wall =
      elliptic_arc(at(s.GetZBottomCut()), at(s.GetZTopCut()), {}, {radius, height}, true);
  return leaf(Revolved{{closed({wall, line({0, wall.to.y}, {0, wall.from.y})})}},
              scaling(1, s.GetDy() / radius, 1));
}

CsgNode convert_leaf(const G4Torus& s, int /*segments*/) {
  Revolved torus{{}, range(s.GetSPhi(), s.GetDPhi())};
  for (const double r : {s.GetRmax(), s.GetRmin()}) {
    if (r == 0) continue;
    const Point2 rim{s.GetRtor() + r, 0};
    const bool is_outer = torus.contours.empty();
    torus.contours.push_back({elliptic_arc(rim, rim, {s.GetRtor(), 0}, {r, r}, is_outer)});
  }
  return leaf(std::move(torus));
}

CsgNode convert_leaf(const G4Paraboloid& s, int /*segments*/) {
  const double low = s.GetRadiusMinusZ(), high = s.GetRadiusPlusZ(), z = s.GetZHalfLength();
  const Conic parabola{low, -z, 2 * low, (low - high) * (low + high) / (2 * z), 1, 0, 0};
  return between_walls(straight_wall(0, 0, z), {conic_arc({low, -z}, {high, z}, parabola)}, {});
}

CsgNode convert_leaf(const G4Hype& s, int /*segments*/) {
  const auto wall = [z = s.GetZHalfLength()](double waist, double stereo) {
    const double slope = std::tan(stereo), end = norm(Point2{waist, slope * z});
    if (end - waist <= 1e-15 * waist) return straight_wall(waist, waist, z);
    if (waist <= flush_distance) return polyline({{end, -z}, {0, 0}, {end, z}});
    const Conic hyperbola{waist, 0, 2 * waist, 0, 1, 0, -slope * slope};
    return Contour{conic_arc({end, -z}, {end, z}, hyperbola)};
  };
  return between_walls(wall(s.GetInnerRadius(), s.GetInnerStereo()),
                       wall(s.GetOuterRadius(), s.GetOuterStereo()), {});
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

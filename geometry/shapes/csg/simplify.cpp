#include "geometry/shapes/csg/simplify.hpp"

#include <algorithm>

#include "geometry/mesh/repair.hpp"
#include "geometry/shapes/faces/boundary.hpp"

namespace aktis {
namespace {

/// A difference that is only rounding: in radians, or as a fraction of a length.
constexpr double negligible_fraction = 1e-11;

bool is_flush(double a, double b) { return std::abs(a - b) <= flush_distance; }

/// A test of a flat face by its corners and normal, and whether all faces of a solid pass one.
using FlatFaceTest = std::function<bool(const ConvexPolygon&, const Vec3d&)>;
using AllFlatFaces = std::function<bool(const FlatFaceTest&)>;

/// The box along these axes, if every face lies in one of its faces.
std::optional<PlacedShape> box_along(const AllFlatFaces& all_faces, const Rotation<double>& axes) {
  Bounds box;
  all_faces([&](const ConvexPolygon& corners, const Vec3d& /*normal*/) {
    for (const Vec3d& corner : corners) box.add(axes * corner);
    return true;
  });
  const bool is_box = all_faces([&](const ConvexPolygon& corners, const Vec3d& /*normal*/) {
    unsigned common = ~0U;
    for (const Vec3d& corner : corners) {
      const Vec3d low = axes * corner - box.lower, high = box.upper - axes * corner;
      unsigned faces = 0;
      for (const double gap : {low.x, low.y, low.z, high.x, high.y, high.z}) {
        faces = 2 * faces + (gap <= flush_distance ? 1 : 0);
      }
      common &= faces;
    }
    return common != 0;
  });
  if (!is_box) return {};
  return PlacedShape{Box{box.size()}, {inverse(axes), unrotate(axes, box.centre())}};
}

/// The box that the faces of a solid enclose, if any.
std::optional<PlacedShape> as_box(const AllFlatFaces& all_faces) {
  if (auto box = box_along(all_faces, {})) return box;
  std::optional<Vec3d> z;
  Vec3d across;
  const bool parallel = all_faces([&](const ConvexPolygon& /*corners*/, const Vec3d& normal) {
    if (!z) z = normal;
    across = cross(*z, normal);
    return !(norm(across) > 0.5);
  });
  if (parallel) return {};
  const Vec3d y = normalized(across);
  return box_along(all_faces, {cross(y, *z), y, *z});
}

/// A solid of revolution whose placement keeps its circles round, in a rigid frame whose rotation
/// depends on the axis alone.
struct RoundFrame {
  Transform placement;
  Point2 scale;  ///< of the profile; negative if z is reversed
  AngleRange angles;

  Point2 scaled(Point2 point) const { return {scale.x * point.x, scale.y * point.y}; }
};

/// The axis or its opposite, chosen so that both give the same result.
Vec3d unsigned_axis(Vec3d axis) {
  for (double* part : {&axis.x, &axis.y, &axis.z}) {
    if (std::abs(*part) < negligible_fraction) *part = 0;
  }
  const double leading = axis.z != 0 ? axis.z : axis.y != 0 ? axis.y : axis.x;
  return normalized(leading < 0 ? Vec3d{} - axis : axis);
}

std::optional<RoundFrame> round_frame(AngleRange angles, const Affine& placement) {
  const Rotation<double> columns = inverse(placement.matrix);
  const double across = norm(columns.x), along = norm(columns.z);
  const Vec3d x = normalized(columns.x), y = normalized(columns.y), z = normalized(columns.z);
  const double skew = std::max({std::abs(dot(x, y)), std::abs(dot(y, z)), std::abs(dot(z, x)),
                                std::abs(norm(columns.y) / across - 1)});
  if (!(skew <= negligible_fraction)) return {};

  const Vec3d axis = unsigned_axis(z);
  const Vec3d side =
      normalized(cross(axis, std::abs(axis.x) < 0.8 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0}));
  const Rotation<double> to_local{cross(side, axis), side, axis};
  const double turn = to_round_degrees(std::atan2(dot(to_local.y, x), dot(to_local.x, x)));
  const bool mirrored = dot(cross(x, y), axis) < 0;
  angles.start = mirrored ? turn - angles.start - angles.sweep : turn + angles.start;
  if (angles.sweep >= 360) angles.start = 0;
  const auto unless_one = [](double scale) { return std::abs(scale - 1) < 1e-14 ? 1 : scale; };
  return RoundFrame{{inverse(to_local), placement.shift},
                    {unless_one(across), std::copysign(unless_one(along), dot(axis, z))},
                    angles};
}

/// The tube whose profile has all these lines on its edges, if there is one. The lines are in the
/// frame's plane of r and z.
std::optional<PlacedShape> tube_with_edges(const std::vector<std::pair<Point2, Point2>>& lines,
                                           const RoundFrame& frame) {
  std::vector<double> radii, levels;
  for (const auto& [from, to] : lines) {
    if (is_flush(from.y, to.y)) {
      levels.push_back(from.y);
    } else if (!is_flush(from.x, to.x)) {
      return {};
    } else if (!is_flush(from.x, 0)) {
      radii.push_back(from.x);
    }
  }
  for (std::vector<double>* values : {&radii, &levels}) {
    std::sort(values->begin(), values->end());
    values->erase(std::unique(values->begin(), values->end(), is_flush), values->end());
  }
  if (radii.empty() || radii.size() > 2 || levels.size() != 2) return {};
  return PlacedShape{
      Tube{radii.back(), levels[1] - levels[0], radii.size() == 2 ? radii[0] : 0,
           frame.angles.start, frame.angles.sweep},
      {frame.placement.rotation, frame.placement.to_outer({0, 0, (levels[0] + levels[1]) / 2})}};
}

std::optional<PlacedShape> revolved_as_primitive(const Revolved& revolved,
                                                 const Affine& placement) {
  const std::optional<RoundFrame> frame = round_frame(revolved.angles, placement);
  if (!frame || revolved.is_sheet || revolved.contours.size() != 1) return {};
  std::vector<std::pair<Point2, Point2>> lines;
  Outline points;
  bool is_polygon = true;
  for (const Arc& arc : revolved.contours[0]) {
    if (arc.conic.is_line() && arc.from.x == 0 && arc.to.x == 0) continue;
    is_polygon = is_polygon && arc.conic.is_line();
    lines.emplace_back(frame->scaled(arc.from), frame->scaled(arc.to));
    for (const ConicBezier& piece : beziers(arc)) {
      for (const double t : {0.0, 0.25, 0.5, 0.75, 1.0})
        points.push_back(frame->scaled(piece.at(t)));
    }
  }
  if (is_polygon) return tube_with_edges(lines, *frame);
  const Point2 centre{0, (lines.front().first.y + lines.back().second.y) / 2};
  const double radius = std::abs(lines.front().first.y - centre.y);
  const auto is_on_sphere = [&](Point2 point) { return is_flush(norm(point - centre), radius); };
  if (frame->angles.sweep < 360 || !std::all_of(points.begin(), points.end(), is_on_sphere))
    return {};
  return PlacedShape{Sphere{radius}, {{}, frame->placement.to_outer({0, 0, centre.y})}};
}

std::optional<PlacedShape> boundary_as_sphere(const Boundary& boundary) {
  const Vec3d centre = boundary.bounds().centre();
  const double radius = boundary.bounds().size().z / 2;
  for (const BoundaryFace& face : boundary.faces) {
    if (face.part.is_flat()) return {};
    for (const Vec3d& point : face.part.points()) {
      if (!is_flush(norm(point - centre), radius)) return {};
    }
  }
  return PlacedShape{Sphere{radius}, {{}, centre}};
}

/// The frame of the first solid of revolution whose placement is `wanted`.
std::optional<RoundFrame> frame_of_operand(const CsgNode& node, const Affine& outer,
                                           const Affine& wanted) {
  const Affine at = outer * node.placement;
  if (const auto* boolean = std::get_if<Boolean>(&node.content)) {
    for (const CsgNode& operand : boolean->operands) {
      if (auto frame = frame_of_operand(operand, at, wanted)) return frame;
    }
  }
  const auto* revolved = std::get_if<Revolved>(&node.content);
  const bool is_wanted = at.shift == wanted.shift && at.matrix.x == wanted.matrix.x &&
                         at.matrix.y == wanted.matrix.y && at.matrix.z == wanted.matrix.z;
  return revolved != nullptr && is_wanted ? round_frame(revolved->angles, at) : std::nullopt;
}

/// Whether all the points lie in the plane through z at one of the two ends of the range.
bool is_on_cut(const std::vector<Vec3d>& points, const AngleRange& angles) {
  const auto is_at = [&](double degrees) {
    const SinCos angle = sincos_degrees(degrees);
    return std::all_of(points.begin(), points.end(),
                       [&](const Vec3d& p) { return is_flush(p.y * angle.cos, p.x * angle.sin); });
  };
  return angles.sweep < 360 && (is_at(angles.start) || is_at(angles.start + angles.sweep));
}

/// A tube's surfaces divide space into a few cells. Of a solid whose faces all lie on those, this
/// tells whether it fills the same cells.
bool fills_as_tube(const Boundary& boundary, const Tube& tube, const Transform& placement) {
  for (const double r : {(tube.inner_radius + tube.radius) / 2, tube.inner_radius / 2}) {
    for (const double turn : {0, 90, -90, 180}) {
      const double margin = tube.sweep_angle >= 360 ? 360 : tube.sweep_angle / 2 - std::abs(turn);
      if (r == 0 || std::abs(margin) < 1e-6) continue;
      const SinCos angle = sincos_degrees(tube.start_angle + tube.sweep_angle / 2 + turn);
      const bool inside =
          boundary.winding(placement.to_outer({r * angle.cos, r * angle.sin, 0})) > 0;
      if (inside != (margin > 0 && r > tube.inner_radius)) return false;
    }
  }
  return true;
}

std::optional<PlacedShape> csg_as_tube(const CsgSolid& solid) {
  const Boundary& boundary = solid.boundary();
  const auto curved = std::find_if(boundary.faces.begin(), boundary.faces.end(),
                                   [](const BoundaryFace& face) { return !face.part.is_flat(); });
  if (curved == boundary.faces.end()) return {};
  const std::optional<RoundFrame> frame = frame_of_operand(solid.tree(), {}, curved->part.frame());
  if (!frame) return {};
  std::vector<std::pair<Point2, Point2>> lines;
  for (const BoundaryFace& face : boundary.faces) {
    std::vector<Vec3d> points = face.part.points();
    Bounds profile;  // with r along x
    for (Vec3d& point : points) {
      point = frame->placement.to_local(point);
      profile.add(Vec3d{distance_from_z_axis(point), 0, point.z});
    }
    if (is_flush(profile.size()[face.part.is_flat() ? 2 : 0], 0)) {
      lines.push_back({{profile.lower.x, profile.lower.z}, {profile.upper.x, profile.upper.z}});
    } else if (!face.part.is_flat() || !is_on_cut(points, frame->angles)) {
      return {};
    }
  }
  std::optional<PlacedShape> tube = tube_with_edges(lines, *frame);
  if (tube && fills_as_tube(boundary, std::get<Tube>(tube->shape), tube->placement)) return tube;
  return {};
}

std::optional<PlacedShape> csg_as_primitive(const CsgSolid& solid) {
  const Boundary& boundary = solid.boundary();
  if (boundary.patches.empty()) {
    return as_box([&](const FlatFaceTest& test) {
      return std::all_of(
          boundary.faces.begin(), boundary.faces.end(),
          [&](const BoundaryFace& face) { return test(face.part.polygon(), face.normal); });
    });
  }
  if (auto sphere = boundary_as_sphere(boundary)) return sphere;
  return csg_as_tube(solid);
}

std::optional<PlacedShape> mesh_as_box(const Mesh& mesh) {
  ConvexPolygon corners(3);
  return as_box([&](const FlatFaceTest& test) {
    return std::all_of(mesh.triangles.begin(), mesh.triangles.end(), [&](const TriangleIndices& t) {
      for (std::size_t i = 0; i < 3; ++i) corners[i] = mesh.vertices[t[i]];
      return test(corners, normalized(normal_of(mesh, t)));
    });
  });
}

}  // namespace

std::optional<PlacedShape> simplified(CsgNode tree) {
  for (auto* boolean = std::get_if<Boolean>(&tree.content);
       boolean != nullptr && boolean->operands.size() == 1;
       boolean = std::get_if<Boolean>(&tree.content)) {
    CsgNode only = std::move(boolean->operands[0]);
    only.placement = tree.placement * only.placement;
    tree = std::move(only);
  }
  if (auto* given = std::get_if<Mesh>(&tree.content)) {
    if (given->triangles.empty()) return {};
    Mesh mesh = placed(std::move(*given), tree.placement);
    weld_equal_vertices(mesh);
    if (auto box = mesh_as_box(mesh)) return box;
    return PlacedShape{std::move(mesh)};
  }
  const auto* revolved = std::get_if<Revolved>(&tree.content);
  if (revolved != nullptr) {
    if (auto primitive = revolved_as_primitive(*revolved, tree.placement)) return primitive;
  }
  const bool is_boolean = revolved == nullptr;
  CsgSolid solid(std::move(tree));
  if (solid.is_empty()) return {};
  if (auto primitive = is_boolean ? csg_as_primitive(solid) : std::nullopt) return primitive;
  return PlacedShape{std::move(solid)};
}

double to_round_degrees(double radians) {
  const double degrees = radians * 180 / pi, round = std::round(degrees * 1e6) / 1e6;
  return std::abs(degrees - round) < 1e-11 ? round : degrees;
}

}  // namespace aktis

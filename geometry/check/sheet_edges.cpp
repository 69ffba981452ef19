// Lists the open edges of meshes and of exact sheets.
#include "geometry/check/context.hpp"
#include "geometry/mesh/edges.hpp"

namespace aktis::check {
namespace {

std::vector<OpenEdge> open_edges_of_mesh(const Mesh& mesh) {
  std::vector<OpenEdge> edges;
  EdgeTable(mesh).for_each([&](const Edge& edge) {
    if (edge.size() != 1) return;
    const Vec3d normal = triangle_of(mesh, edge.first->triangle).normal();
    const Vec3d& low = mesh.vertices[edge.first->low];
    const Vec3d& high = mesh.vertices[edge.first->high];
    const Vec3d along = edge.first->forward ? high - low : low - high;
    if (norm(normal) == 0) return;
    edges.push_back({0.5 * (low + high), normalized(normal), normalized(cross(along, normal)),
                     norm(along), norm(normal) / norm(along)});
  });
  return edges;
}

/// The edges are the circles that the ends of the profile sweep and, for less than a full turn, the
/// profile at the first and the last angle.
class RevolvedEdges {
 public:
  RevolvedEdges(const Revolved& sheet, const Affine& placement)
      : angles_(sheet.angles), placement_(placement) {
    for (const Contour& contour : sheet.contours) {
      if (norm(contour.front().from - contour.back().to) > 0) {
        add_rim(contour.front(), contour.front().from, -1);
        add_rim(contour.back(), contour.back().to, 1);
      }
      if (angles_.sweep >= 360) continue;
      for (const Arc& arc : contour) add_cuts(arc);
    }
  }

  std::vector<OpenEdge> edges;

 private:
  static Vec3d turned(Point2 p, double angle) {
    const auto [sin, cos] = sincos_degrees(angle);
    return {p.x * cos, p.x * sin, p.y};
  }

  /// The unit tangent, in the direction of the arc.
  static Point2 heading(const Arc& arc, Point2 p) {
    const Point2 tangent{-arc.conic.slope_z(p.x, p.y), arc.conic.slope_r(p.x, p.y)};
    return 1 / norm(tangent) * tangent;
  }

  /// `along` spans the stretch of the edge, and `across` the sheet behind it. Their cross product
  /// is the sheet's normal if `sign` is 1.
  void add(const Vec3d& point, Vec3d along, Vec3d across, double sign) {
    along = placement_.matrix * along;
    across = placement_.matrix * across;
    const Vec3d normal = cross(along, across);
    if (norm(normal) == 0) return;
    edges.push_back({placement_(point),
                     (determinant(placement_) < 0 ? -sign : sign) * normalized(normal),
                     normalized(cross(normal, along)), norm(along), norm(normal) / norm(along)});
  }

  /// `sign` is -1 at the start of the profile, and 1 at its end.
  void add_rim(const Arc& arc, Point2 end, double sign) {
    const int steps = static_cast<int>(std::ceil(angles_.sweep * default_segments / 360));
    const double step = angles_.sweep / steps;
    const double breadth = norm(arc.to - arc.from);
    for (int i = 0; i < steps; ++i) {
      const double angle = angles_.start + (i + 0.5) * step;
      add(turned(end, angle), turned({end.x * step * pi / 180, 0}, angle + 90),
          turned(sign * breadth * heading(arc, end), angle), sign);
    }
  }

  void add_cuts(const Arc& arc) {
    constexpr int least_steps = 4;
    for (const ConicBezier& piece : beziers(arc)) {
      const int steps = std::max(piece.steps(default_segments), least_steps);
      for (int i = 0; i < steps; ++i) {
        const Point2 point = piece.at((i + 0.5) / steps);
        const double length = norm(piece.at((i + 1.0) / steps) - piece.at(1.0 * i / steps));
        const double breadth = point.x * std::min(angles_.sweep * pi / 180, 1.0);
        for (const double sign : {-1, 1}) {
          const double angle = angles_.start + (sign > 0 ? angles_.sweep : 0);
          add(turned(point, angle), turned(length * heading(arc, point), angle),
              turned({sign * breadth, 0}, angle + 90), -sign);
        }
      }
    }
  }

  AngleRange angles_;
  Affine placement_;
};

}  // namespace

std::vector<OpenEdge> open_edges_of(const Shape& shape) {
  if (const auto* mesh = std::get_if<Mesh>(&shape)) return open_edges_of_mesh(*mesh);
  const auto* csg = std::get_if<CsgSolid>(&shape);
  if (csg == nullptr || !csg->is_sheet()) return {};
  return RevolvedEdges(std::get<Revolved>(csg->tree().content), csg->tree().placement).edges;
}

}  // namespace aktis::check

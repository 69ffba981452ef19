// Checks a tree from a file against all that the evaluation of its boundary relies on.
#include <algorithm>

#include "geometry/mesh/topology.hpp"
#include "geometry/shapes/profiles/profile.hpp"
#include "geometry/shapes/require.hpp"
#include "io/converted/layout.hpp"

namespace aktis::converted {
namespace {

/// A profile of the most points may have an arc at each corner too, on both sides of a wall.
constexpr std::size_t max_arcs = 4 * limits::outline_points;

bool is_invertible(const Affine& placement) {
  constexpr double most_scale = 1e12;
  const Vec3d& at = placement.shift;
  return max_scale(placement) < most_scale && determinant(placement) != 0 &&
         max_scale(inverse(placement)) < most_scale && is_coordinate(at.x) && is_coordinate(at.y) &&
         is_coordinate(at.z);
}

bool is_in_half_plane(Point2 point) {
  return point.x >= 0 && is_coordinate(point.x) && is_coordinate(point.y);
}

bool is_same_point(Point2 a, Point2 b) { return a.x == b.x && a.y == b.y; }

void check_arc(const Arc& arc) {
  const auto& [from, to, c] = arc;
  require(
      is_in_half_plane(from) && is_in_half_plane(to) && is_coordinate(c.r0) && is_coordinate(c.z0),
      "a profile has a point out of range");
  require(std::abs(norm(Point2{c.r, c.z}) - 1) < 1e-9 &&
              std::max({std::abs(c.rr), std::abs(c.rz), std::abs(c.zz)}) < 1e15,
          "a conic is malformed");
  const double slack =
      100 * flush_distance + 1e-9 * std::max({norm(from), norm(to), norm(Point2{c.r0, c.z0})});
  require(distance_to_conic(c, from) <= slack && distance_to_conic(c, to) <= slack,
          "an arc does not end on its conic");
  require(!c.is_line() || cross(Point2{c.r, c.z}, to - from) > 0, "a line faces the wrong way");
  for (const ConicBezier& piece : beziers(arc)) {
    require(piece.weight > 0 && piece.support({-1, 0}) <= slack &&
                is_coordinate(norm(piece.control) / 4),
            "an arc leaves its range");
  }
}

/// Whether the region lies on the right of the contours, by more than sampling them could explain.
bool is_inside_out(const Revolved& revolved) {
  double area = 0, scale = 0;
  for (const Contour& contour : revolved.contours) {
    const Outline points = sampled(contour, 64);
    for (std::size_t i = 1; i < points.size(); ++i) {
      const double strip = (points[i].x + points[i - 1].x) * (points[i].y - points[i - 1].y);
      area += strip;
      scale += std::abs(strip);
    }
  }
  return area < -0.01 * scale;
}

void check_revolved(const Revolved& revolved, bool is_root) {
  const auto [start, sweep] = revolved.angles;
  require(is_coordinate(start) && sweep > 0 && sweep <= 360, "a range of angles is malformed");
  require(is_root || !revolved.is_sheet, "a sheet is an operand");
  std::size_t arcs = 0;
  for (const Contour& contour : revolved.contours) {
    arcs += contour.size();
    require(!contour.empty() && arcs <= max_arcs, "a profile has no arcs, or too many");
    for (std::size_t i = 0; i < contour.size(); ++i) {
      check_arc(contour[i]);
      const Point2 end = contour[i].to, next = contour[(i + 1) % contour.size()].from;
      require(is_same_point(end, next) || (end.x == 0 && next.x == 0) ||
                  (revolved.is_sheet && i + 1 == contour.size()),
              "a profile has a gap");
    }
  }
  require_simple(revolved.contours, "a profile");
  require(revolved.is_sheet || !is_inside_out(revolved), "a profile is inside out");
}

void check_node(const CsgNode& node, const Affine& outer, bool is_root) {
  const Affine placement = outer * node.placement;
  require(is_invertible(placement), "an operand's placement is out of range");
  if (const auto* boolean = std::get_if<Boolean>(&node.content)) {
    require(boolean->operation <= Operation::intersect, "an operation is unknown");
    for (const CsgNode& operand : boolean->operands) check_node(operand, placement, false);
  } else if (const auto* mesh = std::get_if<Mesh>(&node.content)) {
    require(mesh->triangles.empty() ||
                (is_valid(*mesh) && topology(*mesh).closed && signed_volume(*mesh) >= 0),
            "an operand's mesh is malformed, open or inside out");
  } else {
    check_revolved(std::get<Revolved>(node.content), is_root);
  }
}

}  // namespace

CsgSolid checked_solid(CsgNode tree) {
  check_node(tree, {}, true);
  CsgSolid solid(std::move(tree));
  require(!solid.is_empty(), "a solid is empty");
  return solid;
}

}  // namespace aktis::converted

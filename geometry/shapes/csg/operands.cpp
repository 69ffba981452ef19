#include "geometry/shapes/csg/operands.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "geometry/detector.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

/// Whether the two triangles of a pair make one flat, convex face.
bool is_flat_quadrilateral(const ConvexPolygon& corners) {
  const Vec3d normal = area_normal(corners);
  const double slack = 0x1p-50 * bounds_of(corners).extent() * norm(normal);
  for (std::size_t i = 0; i < 4; ++i) {
    const Vec3d edge = corners[(i + 1) % 4] - corners[i];
    if (std::abs(dot(normal, edge)) > slack) return false;
    if (dot(normal, cross(edge, corners[(i + 2) % 4] - corners[(i + 1) % 4])) <= 0) return false;
  }
  return true;
}

bool is_convex_within(const Mesh& mesh, double margin) {
  return std::all_of(mesh.triangles.begin(), mesh.triangles.end(), [&](const TriangleIndices& t) {
    const Vec3d normal = normal_of(mesh, t);
    return FacePart(mesh.vertices).along(normal).upper - dot(normal, mesh.vertices[t[0]]) <=
           margin * norm(normal);
  });
}

void add_mesh(const Mesh& mesh, Operands& operands) {
  const auto index = static_cast<std::uint32_t>(operands.list.size() - 1);
  Operand& operand = operands.list.back();
  if (mesh.triangles.empty()) return;
  const Facets& facets = operand.facets.emplace(mesh, false);
  operand.vertices = mesh.vertices;
  operand.bounds = facets.bvh()[0].bounds;
  operand.rounding = mesh.rounding;

  // A small convex mesh, such as a box, may be thinner than the margin.
  const double margin = 8 * mesh.rounding + 1e-9 * operand.bounds.extent();
  const SelfIntersections self = mesh.vertices.size() <= 8 && is_convex_within(mesh, margin)
                                     ? SelfIntersections{}
                                     : facets.self_intersections(margin);
  operand.self_crossing = self.crossing;
  Boundary& boundary = operands.boundary;
  boundary.has_overlapping_bodies =
      boundary.has_overlapping_bodies || self.crossing || self.doubled;
  boundary.rounding = std::max(boundary.rounding, mesh.rounding);
  boundary.facet_error = std::max(boundary.facet_error, mesh.facet_error);

  for (std::uint32_t pair = 0; pair < facets.size(); ++pair) {
    const auto add = [&](const Facets::Corners& vertices, ConvexPolygon corners) {
      if (norm(area_normal(corners)) == 0) return;
      const std::uint32_t surface = operands.add_plane(corners);
      operands.faces.push_back({index, surface, FacePart(std::move(corners)), vertices,
                                !self.touching.empty() && self.touching[pair]});
    };
    const auto [a, b, c, d] = facets.vertex_indices(pair);
    const std::vector<Vec3d>& v = mesh.vertices;
    if (c != d && is_flat_quadrilateral({v[a], v[b], v[c], v[d]})) {
      add({a, b, c, d}, {v[a], v[b], v[c], v[d]});
    } else {
      add({a, b, c, c}, {v[a], v[b], v[c]});
      add({a, c, d, d}, {v[a], v[c], v[d]});
    }
  }
}

void require_tree_within_limits(const CsgNode& node, int depth, std::size_t& leaves) {
  if (depth > limits::csg_depth) {
    refuse_shape(fmt::format("it nests booleans more than {} deep", limits::csg_depth));
  }
  if (const auto* boolean = std::get_if<Boolean>(&node.content)) {
    for (const CsgNode& operand : boolean->operands) {
      require_tree_within_limits(operand, depth + 1, leaves);
    }
  } else if (++leaves > limits::operands) {
    refuse_shape(fmt::format("it has more than {} operands", limits::operands));
  }
}

/// A part of the expression, and a box that holds its solid.
struct BoundedExpression {
  Expression expression;
  Bounds bounds;
};

/// Complements are moved down to the leaves, by De Morgan's laws.
BoundedExpression add_node(const CsgNode& node, const Affine& outer, bool complement,
                           Operands& operands) {
  const Bounds everywhere{Bounds{}.upper, Bounds{}.lower};
  const Affine placement = outer * node.placement;
  BoundedExpression result;
  auto& [expression, bounds] = result;
  expression.first = static_cast<std::uint32_t>(operands.list.size());

  if (const auto* boolean = std::get_if<Boolean>(&node.content)) {
    const bool unites = boolean->operation == Operation::unite || boolean->operands.empty();
    expression.is_union = unites != complement;
    if (!expression.is_union) bounds = everywhere;
    for (const CsgNode& operand : boolean->operands) {
      const bool taken = boolean->operation == Operation::subtract && !expression.terms.empty();
      BoundedExpression term = add_node(operand, placement, complement != taken, operands);
      if (expression.is_union) {
        bounds.add(term.bounds);
      } else {
        bounds = bounds.intersection(term.bounds);
      }
      expression.deciding_terms += term.expression.holds_far_points == expression.is_union ? 1 : 0;
      expression.terms.push_back(std::move(term.expression));
    }
    expression.holds_far_points = (expression.deciding_terms > 0) == expression.is_union;
  } else {
    operands.list.emplace_back().is_subtracted = complement;
    if (const auto* mesh = std::get_if<Mesh>(&node.content)) {
      add_mesh(placed(*mesh, placement), operands);
    } else {
      add_revolved(std::get<Revolved>(node.content), placement, operands);
    }
    if (!(operands.list.back().bounds.extent() <= 10 * limits::coordinate)) {
      refuse_shape("it reaches beyond the limit of " + to_text(limits::coordinate) + " mm");
    }
    expression.is_leaf = true;
    expression.holds_far_points = complement;
    bounds = complement ? everywhere : operands.list.back().bounds;
  }
  expression.last = static_cast<std::uint32_t>(operands.list.size());
  return result;
}

}  // namespace

Operands::Operands(const CsgNode& tree) {
  std::size_t leaves = 0;
  require_tree_within_limits(tree, 0, leaves);
  list.reserve(leaves);
  BoundedExpression root = add_node(tree, {}, false, *this);
  expression = std::move(root.expression);
  bounds = root.bounds;
  if (bounds.empty()) faces.clear();
  for (const OperandFace& face : faces) effort.allow_for_face(face.part.is_flat());
  if (list.size() > 1) join_flush_faces(*this);
  if (!bounds.empty()) bounds = bounds.padded(largest_move + seam);

  has_face.resize(surfaces.size());
  for (std::uint32_t i = 0; i < faces.size(); ++i) {
    list[faces[i].operand].faces.push_back(i);
    has_face[canonical[faces[i].surface].surface] = true;
  }
  for (Operand& operand : list) {
    if (!operand.facets) continue;
    std::vector<Bounds> boxes;
    boxes.reserve(operand.faces.size());
    for (const std::uint32_t face : operand.faces) boxes.push_back(faces[face].part.bounds());
    operand.face_bvh = BinaryBvh(boxes, BinaryBvh::SplitMethod::median);
  }
}

std::uint32_t Operands::add_surface(const ExactSurface& surface) {
  const auto index = static_cast<std::uint32_t>(surfaces.size());
  surfaces.push_back(surface);
  canonical.push_back({index});
  return index;
}

std::uint32_t Operands::add_plane(const ConvexPolygon& polygon) {
  const Vec3d normal = normalized(area_normal(polygon));
  return add_surface(ExactSurface::plane(normal, dot(normal, polygon[0])));
}

}  // namespace aktis

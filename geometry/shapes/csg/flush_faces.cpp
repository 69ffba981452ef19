// Joins the faces of different operands that lie on one surface within the flush distance. Whether
// two faces are flush is then a matter of their surfaces' numbers, on which both agree.
#include <algorithm>
#include <map>

#include "geometry/mesh/edges.hpp"
#include "geometry/shapes/csg/operands.hpp"

namespace aktis {
namespace {

/// A face that is joined to a surface through other faces may lie this many allowances from it.
constexpr double max_drift = 16;

double allowance(const Operands& operands, const OperandFace& face) {
  const Operand& operand = operands.list[face.operand];
  return 0.5 * flush_distance + 0x1p-44 * operand.bounds.extent() + 2 * operand.rounding;
}

/// The greatest distance of a face from a surface, or infinity unless it is parallel and within
/// `limit`.
double distance_if_flush(const Operands& operands, const OperandFace& face, std::uint32_t other,
                         double limit) {
  const ExactSurface& surface = operands.surfaces[other];
  const Vec3d middle = face.part.inner_point();
  const SurfaceOffset offset = offset_from(surface, middle);
  if (std::abs(offset.distance) > limit ||
      std::abs(dot(offset.normal, offset_from(operands.surfaces[face.surface], middle).normal)) <
          0.9999) {
    return Bounds::huge;
  }
  double most = 0;
  for (const Vec3d& point : face.part.points()) {
    most = std::max(most, std::abs(offset_from(surface, point).distance));
  }
  return most <= limit ? most : Bounds::huge;
}

/// Sets of surfaces whose faces are flush, directly or through others.
DisjointSets flush_sets(const Operands& operands, const std::vector<Bounds>& boxes) {
  DisjointSets sets(operands.surfaces.size());
  const BinaryBvh bvh(boxes, BinaryBvh::SplitMethod::median);
  const auto rank = [&](std::uint32_t face) { return std::pair(boxes[face].diagonal(), face); };
  for (std::uint32_t i = 0; i < boxes.size(); ++i) {
    const OperandFace& small = operands.faces[i];
    bvh.for_overlapping(boxes[i], [&](std::uint32_t j) {
      const OperandFace& large = operands.faces[j];
      const std::uint32_t a = operands.canonical[small.surface].surface;
      const std::uint32_t b = operands.canonical[large.surface].surface;
      if (small.operand == large.operand || small.part.is_flat() != large.part.is_flat() ||
          rank(j) < rank(i) || sets.root(a) == sets.root(b)) {
        return;
      }
      const double limit = allowance(operands, small) + allowance(operands, large);
      if (distance_if_flush(operands, small, b, limit) <= limit) sets.join(a, b);
    });
  }
  return sets;
}

/// Moves a vertex onto the planes of its faces that are flush, while it stays on as many of its
/// other faces as it can.
Vec3d snapped_vertex(const Operands& operands, Vec3d vertex,
                     const std::vector<std::uint32_t>& faces, const std::vector<bool>& is_flush) {
  std::vector<Vec3d> fixed;  // orthonormal directions in which it may move no more
  for (const bool flush : {true, false}) {
    for (const std::uint32_t face : faces) {
      if (is_flush[face] != flush || fixed.size() == 3) continue;
      const auto [distance, normal] = offset_from(
          operands.surfaces[operands.canonical[operands.faces[face].surface].surface], vertex);
      Vec3d free = normal;
      for (const Vec3d& direction : fixed) free = fma(-dot(free, direction), direction, free);
      if (norm(free) < (flush ? 1e-3 : 0.05)) continue;
      vertex = fma(-distance / dot(free, normal), free, vertex);
      fixed.push_back(normalized(free));
    }
  }
  return vertex;
}

/// Updates a face of a mesh whose vertices may have moved. If they have left its plane, each of its
/// triangles gets a plane of its own.
void follow_vertices(Operands& operands, std::uint32_t index) {
  OperandFace face = operands.faces[index];
  const std::vector<Vec3d>& v = operands.list[face.operand].vertices;
  const auto [a, b, c, d] = face.vertices;
  ConvexPolygon corners{v[a], v[b], v[c], v[d]};
  if (c == d) corners.pop_back();
  face.part = FacePart(corners);
  const Interval range =
      heights(face.part, operands.surfaces[operands.canonical[face.surface].surface]);
  if (std::max(-range.lower, range.upper) > 0x1p-48 * bounds_of(corners).extent()) {
    if (c != d) {
      const ConvexPolygon second{v[a], v[c], v[d]};
      operands.faces.push_back({face.operand,
                                operands.add_plane(second),
                                FacePart(second),
                                {a, c, d, d},
                                face.inner_wall});
      face.part = FacePart({v[a], v[b], v[c]});
    }
    face.surface = operands.add_plane(face.part.polygon());
  }
  operands.faces[index] = std::move(face);
}

void snap_meshes(Operands& operands, const std::vector<bool>& is_flush) {
  using Vertex = std::pair<std::uint32_t, std::uint32_t>;  // an operand, and a vertex of it
  std::map<Vertex, std::vector<std::uint32_t>> faces_at;
  for (const bool gathers : {false, true}) {
    for (std::uint32_t i = 0; i < is_flush.size(); ++i) {
      const OperandFace& face = operands.faces[i];
      if (!operands.list[face.operand].facets) continue;
      for (const std::uint32_t vertex : face.vertices) {
        if (!gathers && is_flush[i]) faces_at[{face.operand, vertex}];
        const auto known = gathers ? faces_at.find({face.operand, vertex}) : faces_at.end();
        if (known != faces_at.end()) known->second.push_back(i);
      }
    }
  }
  std::vector<bool> moved(is_flush.size());
  for (const auto& [key, faces] : faces_at) {
    Vec3d& vertex = operands.list[key.first].vertices[key.second];
    vertex = snapped_vertex(operands, vertex, faces, is_flush);
    for (const std::uint32_t face : faces) moved[face] = true;
  }
  for (std::uint32_t i = 0; i < moved.size(); ++i) {
    if (moved[i]) follow_vertices(operands, i);
  }
}

}  // namespace

void join_flush_faces(Operands& operands) {
  std::vector<Bounds> boxes;
  boxes.reserve(operands.faces.size());
  for (const OperandFace& face : operands.faces) {
    boxes.push_back(face.part.bounds().padded(2 * allowance(operands, face)));
  }
  DisjointSets sets = flush_sets(operands, boxes);
  const auto own_surface = [&](const OperandFace& face) {
    return operands.canonical[face.surface].surface;
  };

  // A solid of revolution has no vertices to move, so its surface stands for the set if it can.
  std::vector<std::uint32_t> leaders(operands.surfaces.size(), BoundaryFace::no_patch);
  const auto rank = [&](std::uint32_t i) {
    const Operand& operand = operands.list[operands.faces[i].operand];
    return std::tuple(operand.interior.has_value(), operand.rounding == 0, boxes[i].area());
  };
  for (std::uint32_t i = 0; i < boxes.size(); ++i) {
    std::uint32_t& leader = leaders[sets.root(own_surface(operands.faces[i]))];
    if (leader == BoundaryFace::no_patch || rank(i) > rank(leader)) leader = i;
  }

  std::vector<HalfSpace> joined = operands.canonical;
  std::vector<bool> is_flush(boxes.size());
  for (std::uint32_t i = 0; i < boxes.size(); ++i) {
    const OperandFace& face = operands.faces[i];
    const std::uint32_t own = own_surface(face), leader = leaders[sets.root(own)];
    const std::uint32_t target = own_surface(operands.faces[leader]);
    if (own == target) continue;
    const double limit =
        max_drift * (allowance(operands, face) + allowance(operands, operands.faces[leader]));
    const double distance = distance_if_flush(operands, face, target, limit);
    if (distance > limit) continue;
    const Vec3d point = face.part.inner_point();
    joined[own] = {target, dot(offset_from(operands.surfaces[own], point).normal,
                               offset_from(operands.surfaces[target], point).normal) < 0};
    is_flush[i] = is_flush[leader] = true;
    if (operands.list[face.operand].interior) operands.seam = std::max(operands.seam, 4 * distance);
  }
  for (HalfSpace& side : operands.canonical) {
    side = side.is_above ? joined[side.surface].opposite() : joined[side.surface];
  }
  snap_meshes(operands, is_flush);
}

}  // namespace aktis

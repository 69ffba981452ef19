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
      const Operand& operand = operands.list[small.operand];
      const bool is_own = small.operand == large.operand;
      if ((is_own && operand.interior) || small.part.is_flat() != large.part.is_flat() ||
          rank(j) < rank(i) || sets.root(a) == sets.root(b)) {
        return;
      }
      // Faces of one mesh in one plane must cut another operand along one line.
      const double limit = is_own ? 0x1p-47 * operand.bounds.extent()
                                  : allowance(operands, small) + allowance(operands, large);
      if (distance_if_flush(operands, small, b, limit) <= limit) sets.join(a, b);
    });
  }
  return sets;
}

std::uint32_t own_surface(const Operands& operands, std::uint32_t face) {
  return operands.canonical[operands.faces[face].surface].surface;
}

/// How far a face lies from the surface of another, or infinity if that is too far to join them.
double drift(const Operands& operands, std::uint32_t face, std::uint32_t leader) {
  if (own_surface(operands, face) == own_surface(operands, leader)) return 0;
  const OperandFace& own = operands.faces[face];
  return distance_if_flush(
      operands, own, own_surface(operands, leader),
      max_drift * (allowance(operands, own) + allowance(operands, operands.faces[leader])));
}

/// The face whose surface stands for a set. A solid of revolution comes first, as it has no
/// vertices to move. Of two meshes, the same one leads throughout, so that the planes around each
/// vertex meet in a point. If that would leave a face too far away, the largest face leads.
std::uint32_t leader_of(const Operands& operands, const std::vector<std::uint32_t>& faces) {
  const auto size = [&](std::uint32_t face) {
    const FacePart& part = operands.faces[face].part;
    return part.is_flat() ? norm(area_normal(part.polygon())) : part.bounds().area();
  };
  const auto rank = [&](std::uint32_t face) {
    const std::uint32_t index = operands.faces[face].operand;
    const Operand& operand = operands.list[index];
    return std::tuple(operand.interior.has_value(), operand.rounding == 0, ~index, size(face));
  };
  const auto best_by = [&](const auto& key) {
    return *std::max_element(faces.begin(), faces.end(),
                             [&](std::uint32_t a, std::uint32_t b) { return key(a) < key(b); });
  };
  const std::uint32_t preferred = best_by(rank);
  const auto is_too_far = [&](std::uint32_t face) {
    return drift(operands, face, preferred) == Bounds::huge;
  };
  return std::any_of(faces.begin(), faces.end(), is_too_far) ? best_by(size) : preferred;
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
      const double most = max_drift * allowance(operands, operands.faces[face]);
      if (norm(free) < (flush ? 1e-6 : 0.05) ||
          (!fixed.empty() && std::abs(distance) > 2 * most * norm(free))) {
        continue;
      }
      if (std::abs(distance) > 0x1p-50 * largest_magnitude(vertex)) {
        vertex = fma(-distance / dot(free, free), free, vertex);
      }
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
  if (std::max(-range.lower, range.upper) > 0x1p-47 * operands.list[face.operand].bounds.extent()) {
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
    const Vec3d snapped = snapped_vertex(operands, vertex, faces, is_flush);
    operands.largest_move = std::max(operands.largest_move, norm(snapped - vertex));
    vertex = snapped;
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
  std::vector<std::pair<std::uint32_t, std::uint32_t>> by_set;
  by_set.reserve(boxes.size());
  for (std::uint32_t i = 0; i < boxes.size(); ++i) {
    by_set.emplace_back(sets.root(own_surface(operands, i)), i);
  }
  std::sort(by_set.begin(), by_set.end());

  std::vector<HalfSpace> joined = operands.canonical;
  std::vector<bool> is_flush(boxes.size());
  std::vector<std::uint32_t> faces;
  for (std::size_t next = 0; next < by_set.size(); ++next) {
    faces.push_back(by_set[next].second);
    if (next + 1 < by_set.size() && by_set[next + 1].first == by_set[next].first) continue;
    const std::uint32_t leader = leader_of(operands, faces), target = own_surface(operands, leader);
    for (const std::uint32_t i : faces) {
      const OperandFace& face = operands.faces[i];
      const std::uint32_t own = own_surface(operands, i);
      const double distance = drift(operands, i, leader);
      if (own == target || distance == Bounds::huge) continue;
      const Vec3d point = face.part.inner_point();
      joined[own] = {target, dot(offset_from(operands.surfaces[own], point).normal,
                                 offset_from(operands.surfaces[target], point).normal) < 0};
      is_flush[i] = is_flush[leader] = true;
      if (operands.list[face.operand].interior)
        operands.seam = std::max(operands.seam, 4 * distance);
    }
    faces.clear();
  }
  for (HalfSpace& side : operands.canonical) {
    side = side.is_above ? joined[side.surface].opposite() : joined[side.surface];
  }
  snap_meshes(operands, is_flush);
}

}  // namespace aktis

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

/// How far an operand's face may lie from a surface that it is flush with.
double flush_allowance(const Operand& operand) {
  return 0.5 * flush_distance + 0x1p-44 * operand.bounds.extent() + 2 * operand.rounding;
}

/// How far a mesh's vertex may lie from a plane that it is on.
double on_plane_allowance(const Operand& operand) { return 0x1p-47 * operand.bounds.extent(); }

class FaceJoiner {
 public:
  /// With `only_exact`, it joins no faces that would have to move.
  FaceJoiner(Operands& operands, bool only_exact) : operands_(operands), only_exact_(only_exact) {}

  /// Returns which faces were joined to others.
  std::vector<bool> run() {
    DisjointSets sets = flush_sets();
    std::vector<std::pair<std::uint32_t, std::uint32_t>> by_set;
    by_set.reserve(operands_.faces.size());
    for (std::uint32_t i = 0; i < operands_.faces.size(); ++i) {
      by_set.emplace_back(sets.root(surface_of(i)), i);
    }
    std::sort(by_set.begin(), by_set.end());

    std::vector<HalfSpace> joined = operands_.canonical;
    std::vector<bool> is_flush(by_set.size());
    std::vector<std::uint32_t> faces;
    for (std::size_t next = 0; next < by_set.size(); ++next) {
      faces.push_back(by_set[next].second);
      if (next + 1 < by_set.size() && by_set[next + 1].first == by_set[next].first) continue;
      const std::uint32_t leader = leader_of(faces), target = surface_of(leader);
      for (const std::uint32_t face : faces) {
        const double distance = drift(face, leader);
        if (surface_of(face) == target || distance == Bounds::huge) continue;
        const Vec3d point = operands_.faces[face].part.inner_point();
        joined[surface_of(face)] = {target,
                                    dot(normal_of(face, point), normal_of(leader, point)) < 0};
        is_flush[face] = is_flush[leader] = true;
        if (operand_of(face).interior) operands_.seam = std::max(operands_.seam, 4 * distance);
      }
      faces.clear();
    }
    for (HalfSpace& side : operands_.canonical) {
      side = side.is_above ? joined[side.surface].opposite() : joined[side.surface];
    }
    return is_flush;
  }

 private:
  const Operand& operand_of(std::uint32_t face) const {
    return operands_.list[operands_.faces[face].operand];
  }

  std::uint32_t surface_of(std::uint32_t face) const {
    return operands_.canonical[operands_.faces[face].surface].surface;
  }

  Vec3d normal_of(std::uint32_t face, const Vec3d& point) const {
    return offset_from(operands_.surfaces[surface_of(face)], point).normal;
  }

  /// Faces of one mesh in one plane are joined too, so that they cut another operand along one
  /// line.
  double limit_between(std::uint32_t a, std::uint32_t b, double allowances) const {
    if (only_exact_ || (allowances == 1 && &operand_of(a) == &operand_of(b))) {
      return on_plane_allowance(operand_of(a));
    }
    return allowances * (flush_allowance(operand_of(a)) + flush_allowance(operand_of(b)));
  }

  /// The greatest distance of a face from another's surface, or infinity unless it is parallel and
  /// within `limit`.
  double distance_if_flush(std::uint32_t face, std::uint32_t other, double limit) const {
    if (surface_of(face) == surface_of(other)) return 0;
    const FacePart& part = operands_.faces[face].part;
    const ExactSurface& surface = operands_.surfaces[surface_of(other)];
    const Vec3d middle = part.inner_point();
    const SurfaceOffset offset = offset_from(surface, middle);
    if (std::abs(offset.distance) > limit ||
        std::abs(dot(offset.normal, normal_of(face, middle))) < 0.9999) {
      return Bounds::huge;
    }
    double most = 0;
    for (const Vec3d& point : part.points()) {
      most = std::max(most, std::abs(offset_from(surface, point).distance));
    }
    return most <= limit ? most : Bounds::huge;
  }

  double drift(std::uint32_t face, std::uint32_t leader) const {
    return distance_if_flush(face, leader, limit_between(face, leader, max_drift));
  }

  /// Sets of surfaces whose faces are flush, directly or through others.
  DisjointSets flush_sets() const {
    const std::vector<OperandFace>& faces = operands_.faces;
    std::vector<Bounds> boxes;
    boxes.reserve(faces.size());
    for (const OperandFace& face : faces) {
      boxes.push_back(face.part.bounds().padded(2 * flush_allowance(operands_.list[face.operand])));
    }
    DisjointSets sets(operands_.surfaces.size());
    const BinaryBvh bvh(boxes, BinaryBvh::SplitMethod::median);
    const auto rank = [&](std::uint32_t face) { return std::pair(boxes[face].diagonal(), face); };
    for (std::uint32_t small = 0; small < boxes.size(); ++small) {
      bvh.for_overlapping(boxes[small], [&](std::uint32_t large) {
        operands_.effort.spend(1);
        const bool is_own = faces[small].operand == faces[large].operand;
        if ((is_own && operand_of(small).interior) ||
            faces[small].part.is_flat() != faces[large].part.is_flat() ||
            sets.root(surface_of(small)) == sets.root(surface_of(large)) ||
            rank(large) < rank(small)) {
          return;
        }
        if (distance_if_flush(small, large, limit_between(small, large, 1)) < Bounds::huge) {
          sets.join(surface_of(small), surface_of(large));
        }
      });
    }
    return sets;
  }

  /// The face whose surface stands for a set. A solid of revolution comes first, as it has no
  /// vertices to move. Of two meshes, the same one leads throughout, so that the planes around each
  /// vertex meet in a point. If that would leave a face too far away, the largest face leads.
  std::uint32_t leader_of(const std::vector<std::uint32_t>& faces) const {
    const auto size = [&](std::uint32_t face) {
      const FacePart& part = operands_.faces[face].part;
      return part.is_flat() ? norm(area_normal(part.polygon())) : part.bounds().area();
    };
    const auto rank = [&](std::uint32_t face) {
      return std::tuple(operand_of(face).interior.has_value(), operand_of(face).rounding == 0,
                        ~operands_.faces[face].operand, size(face));
    };
    const auto best_by = [&](const auto& key) {
      return *std::max_element(faces.begin(), faces.end(),
                               [&](std::uint32_t a, std::uint32_t b) { return key(a) < key(b); });
    };
    const std::uint32_t preferred = best_by(rank);
    const auto is_too_far = [&](std::uint32_t face) {
      return drift(face, preferred) == Bounds::huge;
    };
    return std::any_of(faces.begin(), faces.end(), is_too_far) ? best_by(size) : preferred;
  }

  Operands& operands_;
  bool only_exact_;
};

SurfaceOffset offset_from_face(const Operands& operands, std::uint32_t face, const Vec3d& point) {
  return offset_from(operands.surfaces[operands.canonical[operands.faces[face].surface].surface],
                     point);
}

/// Moves a vertex onto the planes of its faces that are flush, while it stays on as many of its
/// other faces as it can.
Vec3d snapped_vertex(const Operands& operands, const Operand& mesh, Vec3d vertex,
                     const std::vector<std::uint32_t>& faces, const std::vector<bool>& is_flush) {
  std::vector<Vec3d> fixed;  // orthonormal directions in which it may move no more
  for (const bool flush : {true, false}) {
    for (const std::uint32_t face : faces) {
      if (is_flush[face] != flush || fixed.size() == 3) continue;
      const auto [distance, normal] = offset_from_face(operands, face, vertex);
      Vec3d free = normal;
      for (const Vec3d& direction : fixed) free = fma(-dot(free, direction), direction, free);
      const bool is_far = std::abs(distance) > 2 * max_drift * flush_allowance(mesh) * norm(free);
      if (norm(free) < (flush ? 1e-6 : 0.05) || (is_far && !fixed.empty())) continue;
      if (std::abs(distance) > 0x1p-50 * largest_magnitude(vertex)) {
        vertex = fma(-distance / dot(free, free), free, vertex);
      }
      fixed.push_back(normalized(free));
    }
  }
  return vertex;
}

/// Updates a face of a mesh whose vertices may have moved. If they have left its plane, each of its
/// triangles gets a plane of its own, and the result is false.
bool follow_vertices(Operands& operands, std::uint32_t index) {
  OperandFace face = operands.faces[index];
  const std::vector<Vec3d>& v = operands.list[face.operand].vertices;
  const auto [a, b, c, d] = face.vertices;
  ConvexPolygon corners{v[a], v[b], v[c], v[d]};
  if (c == d) corners.pop_back();
  face.part = FacePart(corners);
  const Interval range =
      heights(face.part, operands.surfaces[operands.canonical[face.surface].surface]);
  const bool stays =
      std::max(-range.lower, range.upper) <= on_plane_allowance(operands.list[face.operand]);
  if (!stays) {
    const auto plane_of = [&](const ConvexPolygon& triangle) {
      return norm(area_normal(triangle)) > 0 ? operands.add_plane(triangle) : face.surface;
    };
    if (c != d) {
      const ConvexPolygon second{v[a], v[c], v[d]};
      operands.faces.push_back(
          {face.operand, plane_of(second), FacePart(second), {a, c, d, d}, face.inner_wall});
      face.part = FacePart({v[a], v[b], v[c]});
    }
    face.surface = plane_of(face.part.polygon());
  }
  operands.faces[index] = std::move(face);
  return stays;
}

struct VertexMove {
  Vec3d* vertex;
  Vec3d to;
  const Operand* mesh;
};

/// Of vertices that cannot lie on all their flush planes, those that two meshes share are made
/// equal, so that the triangles that the meshes share are too.
void weld_shared_vertices(std::vector<VertexMove>& moves) {
  std::vector<Bounds> boxes;
  boxes.reserve(moves.size());
  for (const VertexMove& move : moves) {
    boxes.push_back(Bounds{*move.vertex, *move.vertex}.padded(flush_allowance(*move.mesh)));
  }
  const BinaryBvh bvh(boxes, BinaryBvh::SplitMethod::median);
  for (std::uint32_t i = 0; i < moves.size(); ++i) {
    std::uint32_t earliest = i;
    bvh.for_overlapping(boxes[i], [&](std::uint32_t other) {
      if (moves[other].mesh == moves[i].mesh) return;
      earliest = std::min(earliest, other);
      moves[i].to = *moves[earliest].vertex;
    });
  }
}

/// False if a face that was flush has left its plane.
bool snap_meshes(Operands& operands, const std::vector<bool>& is_flush) {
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
  std::vector<VertexMove> moves, failed;
  for (const auto& [key, faces] : faces_at) {
    Operand& mesh = operands.list[key.first];
    Vec3d& vertex = mesh.vertices[key.second];
    const Vec3d to = snapped_vertex(operands, mesh, vertex, faces, is_flush);
    const auto is_off = [&](std::uint32_t face) {
      return is_flush[face] &&
             std::abs(offset_from_face(operands, face, to).distance) > on_plane_allowance(mesh);
    };
    (std::any_of(faces.begin(), faces.end(), is_off) ? failed : moves)
        .push_back({&vertex, to, &mesh});
    for (const std::uint32_t face : faces) moved[face] = true;
  }
  weld_shared_vertices(failed);
  moves.insert(moves.end(), failed.begin(), failed.end());
  for (const VertexMove& move : moves) {
    operands.largest_move = std::max(operands.largest_move, norm(move.to - *move.vertex));
    *move.vertex = move.to;
  }
  bool all_stay = true;
  for (std::uint32_t i = 0; i < moved.size(); ++i) {
    if (moved[i] && !follow_vertices(operands, i) && is_flush[i]) all_stay = false;
  }
  return all_stay;
}

}  // namespace

void join_flush_faces(Operands& operands) {
  if (!snap_meshes(operands, FaceJoiner(operands, false).run())) FaceJoiner(operands, true).run();
}

}  // namespace aktis

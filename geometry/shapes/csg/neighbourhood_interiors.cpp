// Which points beside a part lie within one operand, as a decision diagram.
#include <algorithm>

#include "geometry/shapes/csg/neighbourhood.hpp"
#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

/// Whether the mesh's outside lies just in front of this part of a face. It does not where the face
/// is within another body, or is turned inside out.
bool is_outer_face(const Operand& mesh, const OperandFace& face, const ConvexPolygon& part) {
  const ConvexPolygon& whole = face.part.polygon();
  const Vec3d point = FacePart(part).inner_point();
  // A part may be as narrow as rounding, so the point is drawn away from the face's edges.
  const Vec3d within = fma(1e-6, face.part.inner_point() - point, point);
  const double step = 1e-10 * mesh.bounds.extent();
  return mesh.facets->winding(fma(step, normalized(area_normal(whole)), within)) == 0;
}

}  // namespace

Neighbourhood::Relation Neighbourhood::relation_to(std::uint32_t surface) {
  if (const auto known = relations_.find(surface); known != relations_.end()) return known->second;
  if (whole_ != nullptr) {
    const auto known = whole_->relations_.find(surface);
    if (known != whole_->relations_.end() && known->second.position != Position::across) {
      return relations_[surface] = known->second;
    }
  }
  const ExactSurface& other = operands_.surfaces[surface];
  Relation relation{Position::across};
  const double height = other.height(bounds_.centre());
  if (std::abs(height) > 0.501 * bounds_.diagonal()) {
    relation.position = height < 0 ? Position::below : Position::above;
  } else if (lies_on(operands_, face_, part_, surface)) {
    relation.alignment = dot(outwards_, offset_from(other, point_).normal) > 0 ? 1 : -1;
  } else {
    relation.position = position_of(operands_, face_, part_, surface);
    if (relation.position == Position::across) crossing_.push_back(surface);
  }
  return relations_[surface] = relation;
}

/// Below stands for within the half-space.
Position Neighbourhood::position(HalfSpace side, bool in_front) {
  side = operands_.resolved(side);
  const Relation relation = relation_to(side.surface);
  if (relation.alignment == 0 && relation.position == Position::across) return Position::across;
  const bool is_above = relation.alignment != 0 ? in_front == (relation.alignment > 0)
                                                : relation.position == Position::above;
  return is_above == side.is_above ? Position::below : Position::above;
}

Diagram Neighbourhood::select(HalfSpace side, bool in_front, Diagram inside, Diagram outside) {
  if (inside == outside) return inside;
  const Position where = position(side, in_front);
  if (where != Position::across) return where == Position::below ? inside : outside;
  side = operands_.resolved(side);
  return side.is_above ? diagrams_.test(side.surface, outside, inside)
                       : diagrams_.test(side.surface, inside, outside);
}

Diagram Neighbourhood::in_sector(const RevolvedInterior& interior, bool in_front, Diagram inside) {
  if (interior.sector.empty()) return inside;
  const Diagram second = select(interior.sector[1], in_front, inside, no);
  return interior.is_reflex ? select(interior.sector[0], in_front, inside, second)
                            : select(interior.sector[0], in_front, second, no);
}

Diagram Neighbourhood::in_profile(const RevolvedInterior& interior, std::uint32_t node,
                                  bool in_front) {
  if (node <= RevolvedInterior::inside) return node == RevolvedInterior::inside ? yes : no;
  const RevolvedInterior::Divider& divider = interior.nodes[node].divider;
  Diagram is_within = select(divider.within, in_front, yes, no);
  if (const std::optional<HalfSpace>& diameter = divider.within_diameter) {
    is_within = divider.is_union ? select(*diameter, in_front, yes, is_within)
                                 : select(*diameter, in_front, is_within, no);
  }
  const Diagram within =
      is_within == no ? no : in_profile(interior, interior.nodes[node].within, in_front);
  const Diagram beyond =
      is_within == yes ? no : in_profile(interior, interior.nodes[node].beyond, in_front);
  const Diagram result = diagrams_.choose(is_within, within, beyond);
  return divider.within_diameter ? diagrams_.simplified(result) : result;
}

Diagram Neighbourhood::in_revolved(const Operand& operand, bool in_front) {
  const RevolvedInterior& interior = *operand.interior;
  Diagram inside = in_sector(interior, in_front, in_profile(interior, interior.root, in_front));
  // The box cuts a large flat face into triangles, of which only the few around a hole are trimmed.
  if (part_.is_flat() && !Diagrams::is_constant(inside) &&
      4 * operand.bounds.intersection(bounds_).diagonal() < 3 * bounds_.diagonal()) {
    for (const HalfSpace side : interior.box) inside = select(side, in_front, inside, no);
  }
  return inside;
}

std::vector<Neighbourhood::NearFace> Neighbourhood::near_faces(const Operand& mesh) const {
  std::vector<Vec3d> axes{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  if (part_.is_flat()) {
    axes = part_.edge_normals();
    axes.insert(axes.begin(), outwards_);
  }
  std::vector<NearFace> faces;
  mesh.face_bvh.for_overlapping(bounds_, [&](std::uint32_t item) {
    const OperandFace& face = operands_.faces[mesh.faces[item]];
    operands_.effort.spend(2);
    ConvexPolygon corners = face.part.polygon();
    for (std::size_t i = 0; i < axes.size() && !corners.empty(); ++i) {
      const Interval range = part_.along(axes[i]);
      corners = clipped(clipped(corners, axes[i], range.lower - margin_), -axes[i],
                        -range.upper - margin_);
    }
    if (corners.size() < 3) return;
    const bool crosses = mesh.self_crossing && (bounds_.contains(*mesh.self_crossing, 0) ||
                                                !is_outer_face(mesh, face, corners));
    if ((face.inner_wall || crosses) &&
        position_of(operands_, face_, part_, face.surface) == Position::across) {
      refuse_shape("an operand crosses or touches itself where it is cut, near " +
                   to_text(crosses ? *mesh.self_crossing : corners[0]) + " mm");
    }
    faces.push_back({face.surface, std::move(corners)});
  });
  // A face that is flush with the part comes first, or one in nearly the same plane could stand for
  // it. A large face is the least likely to be a sliver that rounding has left in the cell.
  const auto rank = [&](const NearFace& face) {
    return std::pair(
        operands_.canonical[face.surface].surface == operands_.canonical[face_.surface].surface,
        norm(area_normal(face.corners)));
  };
  std::stable_sort(faces.begin(), faces.end(),
                   [&](const NearFace& a, const NearFace& b) { return rank(a) > rank(b); });
  return faces;
}

/// A binary space partition of the cell by the faces in it. Behind a face with no other behind it
/// lies the solid, and in front of one with no other in front of it lies none.
Diagram Neighbourhood::in_mesh(const std::vector<NearFace>& faces, double rounding, bool in_front) {
  operands_.effort.spend(static_cast<std::int64_t>(faces.size()));
  const HalfSpace inner{faces.front().surface};
  const HalfSpace plane = operands_.resolved(inner);
  const Affine& to_plane = operands_.surfaces[plane.surface].to_own;
  const Position where = position(inner, in_front);
  const auto partition = [&](bool behind) {
    if (where == (behind ? Position::above : Position::below)) return no;
    const double sign = behind == plane.is_above ? 1 : -1;
    std::vector<NearFace> there;
    for (auto face = faces.begin() + 1; face != faces.end(); ++face) {
      const auto reaches = [&](const Vec3d& corner) {
        return sign * to_plane(corner).z > rounding;
      };
      if (std::none_of(face->corners.begin(), face->corners.end(), reaches)) continue;
      there.push_back({face->surface,
                       clipped(face->corners, sign * to_plane.matrix.z, -sign * to_plane.shift.z)});
    }
    return !there.empty() ? in_mesh(there, rounding, in_front) : behind ? yes : no;
  };
  const Diagram inside = partition(true);
  return select(inner, in_front, inside, partition(false));
}

}  // namespace aktis

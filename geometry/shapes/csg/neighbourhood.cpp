#include "geometry/shapes/csg/neighbourhood.hpp"

#include <algorithm>

#include "geometry/shapes/require.hpp"

namespace aktis {
namespace {

constexpr Diagram no = Diagrams::no, yes = Diagrams::yes;

/// The partition of a profile is balanced, so a point needs few tests however many walls there are.
constexpr std::size_t max_profile_complexity = 6;

/// How far the cell around a part reaches beyond it: further than any vertex was moved.
double cell_margin(const Operands& operands) {
  return 1e-7 * operands.bounds.extent() +
         2 * (flush_distance + operands.largest_move + operands.seam);
}

const ExactSurface& canonical_surface(const Operands& operands, const OperandFace& face) {
  return operands.surfaces[operands.canonical[face.surface].surface];
}

Position position_in(const Interval& heights, double tolerance) {
  if (heights.lower < -tolerance && heights.upper > tolerance) return Position::across;
  return heights.lower + heights.upper < 0 ? Position::below : Position::above;
}

/// Whether a part lies on a surface of which it does not know, such as a level of a solid of
/// revolution.
bool lies_on(const Operands& operands, const OperandFace& face, const FacePart& part,
             std::uint32_t index) {
  const ExactSurface& surface = operands.surfaces[index];
  if (part.is_flat() != (surface.kind == ExactSurface::Kind::plane)) return false;
  if (part.is_flat()) {
    const Affine &own = canonical_surface(operands, face).to_own, &other = surface.to_own;
    const double sign = dot(own.matrix.z, other.matrix.z) < 0 ? -1 : 1;
    return norm(fma(-sign, own.matrix.z, other.matrix.z)) <= 0x1p-49 &&
           std::abs(other.shift.z - sign * own.shift.z) <= operands.noise();
  }
  // A face that is not flush with another must be trimmed as that is, however near they are.
  if (operands.has_face[index]) return false;
  const auto is_on = [&](const Vec3d& point) {
    return std::abs(offset_from(surface, point).distance) <= operands.seam + 8 * operands.noise();
  };
  if (!is_on(part.inner_point())) return false;
  const std::vector<Vec3d> points = part.points();
  return std::all_of(points.begin(), points.end(), is_on);
}

}  // namespace

CuttingPlane cutting_plane(const ExactSurface& own, const ExactSurface& other) {
  const double cosine = dot(own.to_own.matrix.z, other.to_own.matrix.z);
  const double sign = cosine > 0.9 ? 1 : cosine < -0.9 ? -1 : 0;
  const Vec3d normal = fma(-sign, own.to_own.matrix.z, other.to_own.matrix.z);
  const double height = sign * own.to_own.shift.z - other.to_own.shift.z, length = norm(normal);
  if (length < 1e-100) return {{}, std::copysign(Bounds::huge / 4, height)};
  return {(1 / length) * normal, height / length};
}

Position position_of(const Operands& operands, const OperandFace& face, const FacePart& part,
                     std::uint32_t surface) {
  const ExactSurface& other = operands.surfaces[surface];
  if (!part.is_flat() || other.kind != ExactSurface::Kind::plane) {
    const Interval range = heights(part, other);
    const double noise = 2 * operands.noise();
    if (part.is_flat() || position_in(range, noise) != Position::across ||
        position_in(range, operands.seam + noise) == Position::across) {
      return position_in(range, noise);
    }
    // The seam covers a strip along the part's edges, but not the wide zone of a tangent surface.
    return position_in(heights(part.without_rim(16 * operands.seam), other), noise);
  }
  const CuttingPlane plane = cutting_plane(canonical_surface(operands, face), other);
  const Interval range = part.along(plane.normal);
  return position_in({range.lower - plane.height, range.upper - plane.height}, operands.noise());
}

Neighbourhood::Neighbourhood(const Operands& operands, const BinaryBvh& operand_bvh,
                             const OperandFace& face, FacePart part, Diagrams& diagrams)
    : operands_(operands),
      face_(face),
      part_(std::move(part)),
      diagrams_(diagrams),
      bounds_(part_.bounds().padded(cell_margin(operands))),
      point_(part_.inner_point()),
      outwards_((operands.list[face.operand].is_subtracted ? -1.0 : 1.0) *
                offset_from(operands.surfaces[face.surface], point_).normal) {
  const auto meets = [&](const Bounds& box) {
    return box.overlaps(bounds_) &&
           (!part_.is_flat() ||
            std::abs(dot(outwards_, box.centre() - point_)) <=
                0.5 * dot(absolute(outwards_), box.size()) + cell_margin(operands));
  };
  near_.push_back({face.operand, {}, {yes, no, yes}});
  operand_bvh.search(meets, [&](std::uint32_t index) {
    if (index == face.operand) return;
    const Operand& operand = operands.list[index];
    NearOperand& near = near_.emplace_back(NearOperand{index});
    const std::size_t before = crossing_.size();
    if (operand.interior) {
      near.values = {in_revolved(operand, false), in_revolved(operand, true)};
      complexity_ += std::min(crossing_.size() - before, max_profile_complexity);
    } else if (operand.facets) {
      near.faces = near_faces(operand);
      for (const NearFace& other : near.faces) {
        crossing_.push_back(operands.canonical[other.surface].surface);
      }
      const auto first = crossing_.begin() + static_cast<std::ptrdiff_t>(before);
      std::sort(first, crossing_.end());
      crossing_.erase(std::unique(first, crossing_.end()), crossing_.end());
      complexity_ += crossing_.size() - before;
    }
  });
  std::sort(near_.begin(), near_.end(),
            [](const auto& a, const auto& b) { return a.index < b.index; });
}

Vec3d Neighbourhood::nearest_normal() const {
  SurfaceOffset nearest{Bounds::huge, {}};
  for (const std::uint32_t surface : crossing_) {
    const SurfaceOffset offset = offset_from(operands_.surfaces[surface], point_);
    if (std::abs(offset.distance) < std::abs(nearest.distance) &&
        std::abs(dot(offset.normal, outwards_)) < 0.999999) {
      nearest = offset;
    }
  }
  return nearest.normal;
}

Neighbourhood::Relation Neighbourhood::relation_to(std::uint32_t surface) {
  if (const auto known = relations_.find(surface); known != relations_.end()) return known->second;
  const ExactSurface& other = operands_.surfaces[surface];
  Relation relation{Position::across};
  if (surface == operands_.canonical[face_.surface].surface ||
      lies_on(operands_, face_, part_, surface)) {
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
  const double margin = cell_margin(operands_);
  std::vector<NearFace> faces;
  mesh.face_bvh.for_overlapping(bounds_, [&](std::uint32_t item) {
    const OperandFace& face = operands_.faces[mesh.faces[item]];
    ConvexPolygon corners = face.part.polygon();
    for (std::size_t i = 0; i < axes.size() && !corners.empty(); ++i) {
      const Interval range = part_.along(axes[i]);
      corners =
          clipped(clipped(corners, axes[i], range.lower - margin), -axes[i], -range.upper - margin);
    }
    if (corners.size() < 3) return;
    const bool crosses = mesh.self_crossing && bounds_.contains(*mesh.self_crossing, 0);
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

/// A flat face of a solid of revolution is cut out of its polygon.
Diagram Neighbourhood::on_own_face() {
  const Operand& operand = operands_.list[face_.operand];
  if (!operand.interior || !part_.is_flat()) return yes;
  if (operands_.is_sheet) {
    Diagram within = yes;
    for (const HalfSpace side : face_.limits) within = select(side, false, within, no);
    return in_sector(*operand.interior, false, within);
  }
  const Diagram inner_side = in_revolved(operand, operand.is_subtracted);
  return diagrams_.both(inner_side,
                        diagrams_.opposite(in_revolved(operand, !operand.is_subtracted)));
}

/// The near operands from `first` to `last` are those of the expression, and there is at least one.
Neighbourhood::Values Neighbourhood::evaluate(const Expression& expression,
                                              const NearOperand* first, const NearOperand* last) {
  if (expression.is_leaf) return first->values;
  const auto join = [&](Diagram a, Diagram b) {
    return expression.is_union ? diagrams_.either(a, b) : diagrams_.both(a, b);
  };
  const Diagram neutral = expression.is_union ? no : yes;
  Values others{neutral, neutral};
  std::optional<Values> own;
  std::size_t far_deciding = expression.deciding_terms;
  while (first != last) {
    const Expression& term = *std::partition_point(
        expression.terms.begin(), expression.terms.end(),
        [&](const Expression& candidate) { return candidate.last <= first->index; });
    const NearOperand* const end = std::partition_point(
        first, last, [&](const NearOperand& near) { return near.index < term.last; });
    const Values values = evaluate(term, first, end);
    if (term.first <= face_.operand && face_.operand < term.last) {
      own = values;
    } else {
      others = {join(values.behind, others.behind), join(values.in_front, others.in_front)};
    }
    far_deciding -= term.holds_far_points == expression.is_union ? 1 : 0;
    first = end;
  }
  if (far_deciding > 0) return {diagrams_.opposite(neutral), diagrams_.opposite(neutral)};
  if (!own) return others;
  Values all{join(own->behind, others.behind), join(own->in_front, others.in_front)};
  const Diagram others_allow =
      expression.is_union ? diagrams_.opposite(others.in_front) : others.behind;
  all.ends_here = others.behind == others.in_front
                      ? diagrams_.both(own->ends_here, others_allow)
                      : diagrams_.both(all.behind, diagrams_.opposite(all.in_front));
  return all;
}

Diagram Neighbourhood::visibility() {
  Diagram visible = on_own_face();
  if (visible == no) return no;
  for (NearOperand& near : near_) {
    if (near.index == face_.operand) continue;
    const Operand& operand = operands_.list[near.index];
    Values& values = near.values;
    if (!near.faces.empty()) {
      const double rounding = 0x1p-46 * operand.bounds.extent();
      values = {in_mesh(near.faces, rounding, false), in_mesh(near.faces, rounding, true)};
    } else if (operand.facets && operand.facets->winding(point_) > 0) {
      values = {yes, yes};
    }
    if (operand.is_subtracted)
      values = {diagrams_.opposite(values.behind), diagrams_.opposite(values.in_front)};
    if (near.index < face_.operand && values.behind != values.in_front) {
      visible = diagrams_.both(
          visible, diagrams_.either(values.in_front, diagrams_.opposite(values.behind)));
    }
  }
  const Values values = evaluate(operands_.expression, near_.data(), near_.data() + near_.size());
  return diagrams_.simplified(diagrams_.both(visible, values.ends_here));
}

}  // namespace aktis

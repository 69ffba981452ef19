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

/// Calls `visit(term, first, last)` for each term that has some of these operands, which are in
/// order. Returns whether one of the other terms decides the expression.
template <class Near, class Visit>
bool for_each_near_term(const Expression& expression, Near* first, Near* last, const Visit& visit) {
  std::size_t far_deciding = expression.deciding_terms;
  while (first != last) {
    const Expression& term = *std::partition_point(
        expression.terms.begin(), expression.terms.end(),
        [&](const Expression& candidate) { return candidate.last <= first->index; });
    Near* const end =
        std::partition_point(first, last, [&](const Near& near) { return near.index < term.last; });
    visit(term, first, end);
    far_deciding -= term.holds_far_points == expression.is_union ? 1 : 0;
    first = end;
  }
  return far_deciding > 0;
}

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

Neighbourhood::Neighbourhood(const Operands& operands, const OperandFace& face, FacePart part,
                             Diagrams& diagrams)
    : operands_(operands),
      face_(face),
      part_(std::move(part)),
      diagrams_(diagrams),
      bounds_(part_.bounds().padded(cell_margin(operands))),
      point_(part_.inner_point()),
      outwards_((operands.list[face.operand].is_subtracted ? -1.0 : 1.0) *
                offset_from(operands.surfaces[face.surface], point_).normal) {
  near_.push_back({face.operand, {}, {yes, no, yes}});
}

Neighbourhood::Neighbourhood(const Operands& operands, const BinaryBvh& operand_bvh,
                             const OperandFace& face, FacePart part, Diagrams& diagrams)
    : Neighbourhood(operands, face, std::move(part), diagrams) {
  operand_bvh.search([&](const Bounds& box) { return may_meet(box); },
                     [&](std::uint32_t index) { add_operand(index); });
  drop_needless_operands();
}

Neighbourhood::Neighbourhood(const Neighbourhood& whole, FacePart part)
    : Neighbourhood(whole.operands_, whole.face_, std::move(part), whole.diagrams_) {
  whole_ = &whole;
  for (const NearOperand& near : whole.near_) {
    if (near.is_constant()) {
      near_.push_back(near);
    } else if (may_meet(operands_.list[near.index].bounds)) {
      add_operand(near.index);
    }
  }
  drop_needless_operands();
}

bool Neighbourhood::may_meet(const Bounds& box) const {
  return box.overlaps(bounds_) &&
         (!part_.is_flat() ||
          std::abs(dot(outwards_, box.centre() - point_)) <=
              0.5 * dot(absolute(outwards_), box.size()) + cell_margin(operands_));
}

void Neighbourhood::add_operand(std::uint32_t index) {
  if (index == face_.operand) return;
  const Operand& operand = operands_.list[index];
  operands_.effort.spend(4);
  NearOperand near{index};
  const std::size_t before = crossing_.size();
  if (operand.interior) {
    near.values = {in_revolved(operand, false), in_revolved(operand, true)};
    near.is_flush = near.values.behind != near.values.in_front;
    near.complexity = std::min(crossing_.size() - before, max_profile_complexity);
  } else if (operand.facets) {
    near.faces = near_faces(operand);
    if (near.faces.empty() && operand.facets->winding(point_) > 0) near.values = {yes, yes};
    for (const NearFace& other : near.faces) {
      crossing_.push_back(operands_.canonical[other.surface].surface);
      near.is_flush = near.is_flush || lies_on(operands_, face_, part_, crossing_.back());
    }
    const auto first = crossing_.begin() + static_cast<std::ptrdiff_t>(before);
    std::sort(first, crossing_.end());
    crossing_.erase(std::unique(first, crossing_.end()), crossing_.end());
    near.complexity = crossing_.size() - before;
  }
  if (!near.is_constant() || near.values.behind == yes) near_.push_back(std::move(near));
}

/// The expression's value if operands that hold all of the part or none of it decide that.
std::optional<bool> Neighbourhood::constant_value(const Expression& expression, NearOperand* first,
                                                  NearOperand* last) {
  if (expression.is_leaf) {
    if (!first->is_constant()) return {};
    return !operands_.list[first->index].is_subtracted;
  }
  bool is_open = false, is_decided = false;
  const bool by_far_term = for_each_near_term(
      expression, first, last, [&](const Expression& term, NearOperand* from, NearOperand* to) {
        const std::optional<bool> value = constant_value(term, from, to);
        is_open = is_open || !value;
        is_decided = is_decided || value == expression.is_union;
      });
  if (!by_far_term && !is_decided) return is_open ? std::optional<bool>{} : !expression.is_union;
  for (; is_open && first != last; ++first) first->is_needless = !first->is_constant();
  return expression.is_union;
}

// Of faces that coincide the earliest operand's stands for all, so even a needless one counts.
void Neighbourhood::drop_needless_operands() {
  std::sort(near_.begin(), near_.end(),
            [](const auto& a, const auto& b) { return a.index < b.index; });
  bool is_hidden =
      constant_value(operands_.expression, near_.data(), near_.data() + near_.size()).has_value();
  const bool any_flush =
      std::any_of(near_.begin(), near_.end(), [](const auto& near) { return near.is_flush; });
  std::vector<NearOperand> kept;
  for (NearOperand& near : near_) {
    const bool is_own = near.index == face_.operand;
    is_hidden = is_hidden || (is_own && near.is_needless && !any_flush);
    if (near.is_needless && !near.is_flush && !is_own) continue;
    complexity_ += near.is_constant() ? 0 : near.complexity;
    kept.push_back(std::move(near));
  }
  near_ = std::move(kept);
  if (!is_hidden) return;
  near_.clear();
  complexity_ = 0;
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
  const double margin = cell_margin(operands_);
  std::vector<NearFace> faces;
  mesh.face_bvh.for_overlapping(bounds_, [&](std::uint32_t item) {
    const OperandFace& face = operands_.faces[mesh.faces[item]];
    operands_.effort.spend(2);
    ConvexPolygon corners = face.part.polygon();
    for (std::size_t i = 0; i < axes.size() && !corners.empty(); ++i) {
      const Interval range = part_.along(axes[i]);
      corners =
          clipped(clipped(corners, axes[i], range.lower - margin), -axes[i], -range.upper - margin);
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
  const auto add = [&](const Expression& term, const NearOperand* from, const NearOperand* to) {
    const Values values = evaluate(term, from, to);
    if (term.first <= face_.operand && face_.operand < term.last) {
      own = values;
    } else {
      others = {join(values.behind, others.behind), join(values.in_front, others.in_front)};
    }
  };
  if (for_each_near_term(expression, first, last, add)) {
    return {diagrams_.opposite(neutral), diagrams_.opposite(neutral)};
  }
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
  Diagram visible = near_.empty() ? no : on_own_face();
  if (visible == no) return no;
  for (NearOperand& near : near_) {
    if (near.index == face_.operand) continue;
    const Operand& operand = operands_.list[near.index];
    Values& values = near.values;
    if (!near.faces.empty()) {
      const double rounding = 0x1p-46 * operand.bounds.extent();
      values = {in_mesh(near.faces, rounding, false), in_mesh(near.faces, rounding, true)};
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

#include "geometry/shapes/csg/neighbourhood.hpp"

#include <algorithm>

namespace aktis {
namespace {

/// The partition of a profile is balanced, so a point needs few tests however many walls there are.
constexpr std::size_t max_profile_complexity = 6;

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

}  // namespace

Neighbourhood::Neighbourhood(const Operands& operands, const OperandFace& face, FacePart part,
                             Diagrams& diagrams)
    : operands_(operands),
      face_(face),
      part_(std::move(part)),
      diagrams_(diagrams),
      margin_(1e-7 * operands.bounds.extent() +
              2 * (flush_distance + operands.largest_move + operands.seam)),
      bounds_(part_.bounds().padded(margin_)),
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
         (!part_.is_flat() || std::abs(dot(outwards_, box.centre() - point_)) <=
                                  0.5 * dot(absolute(outwards_), box.size()) + margin_);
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

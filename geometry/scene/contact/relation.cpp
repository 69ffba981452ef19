#include "geometry/scene/contact/relation.hpp"

namespace aktis {
namespace {

using Kind = Relation::Kind;

/// A primitive itself, or a mesh's box.
Patch bounding_patch(const Body& body, const Transform& placement) {
  return body.primitive() ? Patch{*body.primitive(), placement}
                          : Patch::of_box(body.bounds(), placement);
}

/// The separating-axis test: the widest gap along the axes of the two, and along those
/// perpendicular to one of each. It stops at `enough`.
double widest_gap(const Patch& a, const Patch& b, double enough) {
  double widest = -Bounds::huge;
  const auto try_axis = [&](const Vec3d& axis) {
    if (widest > enough || norm(axis) < 1e-6) return;
    const Vec3d unit = normalized(axis);
    widest = std::max(widest, gap(along(a, unit), along(b, unit)));
  };
  for (int i = 0; i < 3; ++i) {
    try_axis(a.axis(i));
    try_axis(b.axis(i));
  }
  for (int i = 0; i < 9; ++i) try_axis(cross(a.axis(i / 3), b.axis(i % 3)));
  return widest;
}

/// The kind of relation, if closed-form bounds prove it.
std::optional<Kind> proven_kind(const ContactBody& first, const ContactBody& second,
                                const Transform& second_to_first, double tolerance) {
  const auto depths = [](const ContactBody& outer, const ContactBody& inner,
                         const Transform& to_outer) {
    if (!outer.body.primitive()) return std::optional<FaceDepths>();
    return std::optional(FaceDepths(outer.body.faces(), bounding_patch(inner.body, to_outer)));
  };
  const std::optional<FaceDepths> of_first = depths(second, first, inverse(second_to_first));
  const std::optional<FaceDepths> of_second = depths(first, second, second_to_first);
  if ((of_first && of_first->outside(tolerance)) || (of_second && of_second->outside(tolerance))) {
    return Kind::disjoint;
  }
  const bool first_inside = second.closed && of_first && of_first->inside(tolerance);
  const bool second_inside = first.closed && of_second && of_second->inside(tolerance);
  if (first_inside && second_inside) return Kind::identical;
  // A mesh that reaches all the faces of a box may fill it.
  const bool may_fill = first_inside ? first.body.volume() > 0.9 * second.body.volume()
                                     : second.body.volume() > 0.9 * first.body.volume();
  if ((first_inside || second_inside) && ((of_first && of_second) || !may_fill)) {
    return first_inside ? Kind::first_inside : Kind::second_inside;
  }
  const double widest = widest_gap(bounding_patch(first.body, {}),
                                   bounding_patch(second.body, second_to_first), -tolerance);
  return widest >= -tolerance ? std::optional(Kind::disjoint) : std::nullopt;
}

struct Classification {
  FaceContacts contacts;
  Relation relation;
};

Classification classify(const ContactBody& first, const ContactBody& second,
                        const Transform& second_to_first, double tolerance) {
  Classification result{find_face_contacts(first, second, second_to_first, tolerance), {}};
  Relation& relation = result.relation;
  if (const std::optional<Kind> kind = proven_kind(first, second, second_to_first, tolerance)) {
    relation.kind = *kind;
    relation.where = first.body.bounds().centre();
  } else {
    relation = sample_relation(first, second, second_to_first, tolerance, result.contacts.near);
  }
  relation.near = result.contacts.near;
  relation.tolerance = result.contacts.contact ? tolerance : 0;
  return result;
}

/// True if facets touch the other body all round a curve, and leave slivers of space between. Two
/// convex shapes that rest against each other do so only in one direction.
bool follows_curve(const Body& body, const std::vector<std::uint32_t>& nearly_parallel,
                   const Body& other, const Transform& to_other, double strict, double loose) {
  std::optional<Vec3d> first_normal;
  for (const std::uint32_t pair : nearly_parallel) {
    const SurfacePoint point = body.point_on(pair);
    const double distance = other.distance(to_other.to_outer(point.position), loose);
    if (distance <= strict || distance >= loose) continue;
    if (!first_normal) first_normal = point.normal;
    if (std::abs(dot(*first_normal, point.normal)) < 0.85) return true;
  }
  return false;
}

FaceMask with_wire_faces(const Body& body, const Classification& classification, FaceMask mask) {
  // Wires lie all through their slab, so whatever touches its two large faces or enters it meets
  // them.
  const bool on_wires = body.is_wires() && ((mask & (face_bit(4) | face_bit(5))) != 0 ||
                                            classification.relation.kind == Kind::overlap);
  return mask | (on_wires ? face_bit(Wires::Prepared::round_face) : 0);
}

}  // namespace

double contact_tolerance(const Body& a, const Body& b, double least_tolerance) {
  return least_tolerance + 4 * (a.rounding() + b.rounding());
}

Relation relate(const ContactBody& first, const ContactBody& second,
                const Transform& second_to_first, double least_tolerance,
                bool /*meshes_follow_curves*/) {
  const Body &a = first.body, &b = second.body;
  const double strict = contact_tolerance(a, b, least_tolerance);
  if (a.is_wires() && b.is_wires() &&
      a.primitive()->get<Wires::Prepared>().interleaves(b.primitive()->get<Wires::Prepared>(),
                                                        second_to_first, strict)) {
    return {};
  }
  Classification classification = classify(first, second, second_to_first, strict);

  // Facets cannot follow an exact curve, nor other facets of the same curve. Where the two are
  // meant to touch, they do so within the facets' error.
  const double facets = a.facet_error() + b.facet_error();
  const double loose = strict + 1.01 * facets;
  const FaceContacts& contacts = classification.contacts;
  if (facets > 0 && contacts.near &&
      (classification.relation.kind == Kind::overlap ||
       follows_curve(a, contacts.first.nearly_parallel, b, inverse(second_to_first), strict,
                     loose) ||
       follows_curve(b, contacts.second.nearly_parallel, a, second_to_first, strict, loose))) {
    Classification with_facet_error = classify(first, second, second_to_first, loose);
    // A chord that dips to some depth is four times as far from the tangent at its other end.
    with_facet_error.relation.tolerance *= 4;
    if (with_facet_error.relation.kind != Kind::overlap) {
      // A film that is thinner than that tolerance would seem to lie within what it covers.
      if (classification.relation.kind == Kind::disjoint)
        with_facet_error.relation.kind = Kind::disjoint;
      classification = std::move(with_facet_error);
    }
  }

  Relation& relation = classification.relation;
  if (relation.kind == Kind::identical && (a.is_wires() || b.is_wires()))
    relation.kind = Kind::overlap;
  relation.first_faces = with_wire_faces(a, classification, contacts.first.mask);
  relation.second_faces = with_wire_faces(b, classification, contacts.second.mask);
  for (const std::uint32_t pair : contacts.first.triangle_pairs) first.contact[pair] = true;
  for (const std::uint32_t pair : contacts.second.triangle_pairs) second.contact[pair] = true;
  return relation;
}

}  // namespace aktis

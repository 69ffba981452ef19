#include "geometry/scene/contact/relation.hpp"

#include "geometry/scene/contact/exact_contacts.hpp"
#include "geometry/scene/contact/followed_curves.hpp"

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

/// Whether a shape that lies within a primitive may be as large as that, although its box has not
/// shown so. The volume of a CSG solid is costly, so that of its box stands for it.
bool may_fill(const Body& inner, const Body& outer) {
  if (inner.primitive()) return false;
  const Vec3d size = inner.bounds().size();
  return (inner.is_csg() ? size.x * size.y * size.z : inner.volume()) > 0.9 * outer.volume();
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
  if (first_inside && !may_fill(first.body, second.body)) return Kind::first_inside;
  if (second_inside && !may_fill(second.body, first.body)) return Kind::second_inside;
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
    // Closed forms are loose for such primitives, as for a rod that passes within a bend.
    FaceContacts& contacts = result.contacts;
    const auto has_true_faces = [](const Body& body) {
      return body.primitive() && !body.is_wires();
    };
    if (contacts.near && has_true_faces(first.body) && has_true_faces(second.body)) {
      const FaceContacts exact = find_exact_contacts(first, second, second_to_first, tolerance);
      contacts.near = contacts.contact = exact.near;
      contacts.first.mask &= exact.first.mask;
      contacts.second.mask &= exact.second.mask;
    }
    relation = sample_relation(first, second, second_to_first, tolerance, result.contacts.near);
  }
  relation.near = result.contacts.near;
  relation.tolerance = result.contacts.contact ? tolerance : 0;
  return result;
}

/// A flat film that is thinner than the tolerance seems to lie on both sides of a face that it
/// touches. Its middle tells whether the kind of relation is `film_inside`.
void place_film(const ContactBody& film, const ContactBody& other, const Transform& to_other,
                double tolerance, Kind film_inside, Kind& kind) {
  const Vec3d size = film.body.bounds().size();
  const double thickness = std::min({size.x, size.y, size.z});
  if (!film.closed || !other.closed || thickness > 4 * tolerance ||
      (kind != Kind::disjoint && kind != film_inside)) {
    return;
  }
  const SurfacePoint point = film.body.any_point();
  const Vec3d middle = fma(-thickness / 2, point.normal, point.position);
  kind =
      other.body.side(to_other.to_outer(middle), 0) == Side::inside ? film_inside : Kind::disjoint;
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

/// The faces that take an allowance for facets of a known error, as FaceHit::number.
std::vector<std::uint32_t> curved_contacts(const Body& body, const FaceContacts::Faces& faces,
                                           const Body& other) {
  std::vector<std::uint32_t> numbers;
  for (const SolidFace& face : body.faces()) {
    if (face.is_curved() && (faces.mask & face_bit(face.number)) != 0)
      numbers.push_back(face.number);
  }
  const auto add = [&](std::uint32_t leaf) {
    numbers.insert(numbers.end(), {2 * leaf, 2 * leaf + 1});
  };
  for (const std::uint32_t leaf : faces.nearly_parallel) add(leaf);
  // Nothing tells which flat faces of a CSG solid are facets, or which triangles lie along those.
  const auto hides_facets = [](const Body& which) {
    return which.is_csg() && which.facet_error() > 0;
  };
  const bool all = hides_facets(body) || (body.is_mesh() && hides_facets(other));
  for (std::uint32_t leaf = 0; (all || body.is_csg()) && leaf < body.leaves().leaves(); ++leaf) {
    if (all || body.triangle_count(leaf) == 0) add(leaf);
  }
  return numbers;
}

FacetAllowances as_allowances(std::vector<std::uint32_t> faces, double distance) {
  if (faces.empty()) return nullptr;
  std::sort(faces.begin(), faces.end());
  faces.erase(std::unique(faces.begin(), faces.end()), faces.end());
  std::vector<FacetAllowance> list;
  list.reserve(faces.size());
  for (const std::uint32_t face : faces) list.push_back({face, static_cast<float>(distance)});
  return std::make_shared<const std::vector<FacetAllowance>>(std::move(list));
}

/// Replaces `strict` by `loose`, which allows for the error of facets, and gives the allowance to
/// the listed faces of the two solids.
void take_loose(Classification loose, std::vector<std::uint32_t> first_faces,
                std::vector<std::uint32_t> second_faces, Classification& strict) {
  Relation& relation = loose.relation;
  // A chord that dips to some depth is four times as far from the tangent at its other end.
  relation.tolerance *= 4;
  relation.first_allowances = as_allowances(std::move(first_faces), relation.tolerance);
  relation.second_allowances = as_allowances(std::move(second_faces), relation.tolerance);
  // A film that is thinner than that tolerance could seem to lie on either side of what it covers.
  if (strict.relation.kind != Kind::overlap) relation.kind = strict.relation.kind;
  strict = std::move(loose);
}

/// Facets cannot follow an exact curve, nor other facets of the same curve. Where the two are meant
/// to touch, they do so within the facets' error.
void allow_for_known_facets(const ContactBody& first, const ContactBody& second,
                            const Transform& second_to_first, double strict,
                            Classification& classification) {
  const Body &a = first.body, &b = second.body;
  const double loose = strict + 1.01 * (a.facet_error() + b.facet_error());
  const FaceContacts& contacts = classification.contacts;
  if (classification.relation.kind != Kind::overlap &&
      !follows_curve(a, contacts.first.nearly_parallel, b, inverse(second_to_first), strict,
                     loose) &&
      !follows_curve(b, contacts.second.nearly_parallel, a, second_to_first, strict, loose)) {
    return;
  }
  Classification with_error = classify(first, second, second_to_first, loose);
  if (with_error.relation.kind == Kind::overlap) return;
  std::vector<std::uint32_t> of_a = curved_contacts(a, with_error.contacts.first, b);
  std::vector<std::uint32_t> of_b = curved_contacts(b, with_error.contacts.second, a);
  take_loose(std::move(with_error), std::move(of_a), std::move(of_b), classification);
}

bool is_imported(const Body& body) {
  return body.is_mesh() && std::get<Mesh>(body.shape()).imported;
}

/// The same for an imported mesh, whose error is found from the exact faces that it follows.
void allow_for_imported_facets(const ContactBody& first, const ContactBody& second,
                               const Transform& second_to_first, double strict,
                               Classification& classification) {
  const bool mesh_first = is_imported(first.body);
  if (mesh_first == is_imported(second.body)) return;
  const FollowedCurves curves =
      mesh_first ? find_followed_curves(first, second, inverse(second_to_first), strict)
                 : find_followed_curves(second, first, second_to_first, strict);
  if (!curves.faces.empty()) {
    take_loose(classify(first, second, second_to_first, strict + 1.01 * curves.facet_error),
               mesh_first ? curves.facets : curves.faces, mesh_first ? curves.faces : curves.facets,
               classification);
  }
  classification.relation.closed_gap = curves.closed_gap;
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
                bool meshes_follow_curves) {
  const Body &a = first.body, &b = second.body;
  const double strict = contact_tolerance(a, b, least_tolerance);
  if (a.is_wires() && b.is_wires() &&
      a.primitive()->get<Wires::Prepared>().interleaves(b.primitive()->get<Wires::Prepared>(),
                                                        second_to_first, strict)) {
    return {};
  }
  Classification classification = classify(first, second, second_to_first, strict);
  if (classification.contacts.near && strict > least_tolerance) {
    Kind& kind = classification.relation.kind;
    place_film(first, second, inverse(second_to_first), strict, Kind::first_inside, kind);
    place_film(second, first, second_to_first, strict, Kind::second_inside, kind);
  }
  if (classification.contacts.near && a.facet_error() + b.facet_error() > 0) {
    allow_for_known_facets(first, second, second_to_first, strict, classification);
  } else if (classification.contacts.near && meshes_follow_curves) {
    allow_for_imported_facets(first, second, second_to_first, strict, classification);
  }

  const FaceContacts& contacts = classification.contacts;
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

#include "geometry/scene/contact/face_contacts.hpp"

#include "geometry/scene/contact/exact_contacts.hpp"

namespace aktis {
namespace {

/// Thresholds for the cosine between two normals.
constexpr double parallel = 0.9999, nearly_parallel = 0.85, aligned = 1 - 1e-12;

double alignment(const Vec3d& a, const Vec3d& b) {
  return std::abs(dot(a, b)) / (norm(a) * norm(b));
}

void append_once(std::vector<std::uint32_t>& triangle_pairs, std::uint32_t pair) {
  if (triangle_pairs.empty() || triangle_pairs.back() != pair) triangle_pairs.push_back(pair);
}

/// How deep each face of `body` lies below the faces of `other`.
std::vector<FaceDepths> depths_in(const Body& other, const Body& body, const Transform& to_other) {
  std::vector<FaceDepths> result;
  result.reserve(body.faces().size());
  for (const SolidFace& face : body.faces()) {
    result.emplace_back(other.faces(), face.patch.transformed(to_other));
  }
  return result;
}

FaceContacts of_primitives(const Body& a, const Body& b, const Transform& b_to_a,
                           double tolerance) {
  const std::vector<FaceDepths> of_a = depths_in(b, a, inverse(b_to_a));
  const std::vector<FaceDepths> of_b = depths_in(a, b, b_to_a);
  const double rim = Sides::rim * tolerance;
  FaceContacts contacts;
  for (std::size_t i = 0; i < of_a.size(); ++i) {
    for (std::size_t j = 0; j < of_b.size(); ++j) {
      if (!of_a[i].may_touch(j, tolerance) || !of_b[j].may_touch(i, tolerance)) continue;
      contacts.near = contacts.contact = true;
      if (of_b[j].may_touch(i, tolerance, rim))
        contacts.first.mask |= face_bit(a.faces()[i].number);
      if (of_a[i].may_touch(j, tolerance, rim))
        contacts.second.mask |= face_bit(b.faces()[j].number);
    }
  }
  return contacts;
}

/// True if the triangle's plane, or a perpendicular one through an edge, separates the two.
bool separates(const Triangle& triangle, const Patch& patch, double margin) {
  const Vec3d normal = triangle.normal();
  const auto apart_along = [&](const Vec3d& axis) {
    if (norm(axis) == 0) return false;
    const Vec3d unit = normalized(axis);
    return gap(along(triangle, unit), along(patch, unit)) > margin;
  };
  return apart_along(normal) || apart_along(cross(normal, triangle.edge(0))) ||
         apart_along(cross(normal, triangle.edge(1))) ||
         apart_along(cross(normal, triangle.edge(2)));
}

/// The primitive comes first in the result.
FaceContacts of_primitive_and_mesh(const Body& shape, const Facets& facets,
                                   const Transform& to_shape, double tolerance, bool both_closed) {
  FaceContacts contacts;
  const std::vector<SolidFace>& faces = shape.faces();
  const auto compare = [&](std::uint32_t pair, const Triangle& own) {
    const Triangle triangle = own.transformed(to_shape);
    const FaceDepths depths(faces, triangle);
    for (std::size_t i = 0; i < faces.size(); ++i) {
      const SolidFace& face = faces[i];
      if (!depths.may_touch(i, tolerance) || separates(triangle, face.patch, tolerance)) continue;
      contacts.near = true;
      const double cosine = alignment(triangle.normal(), face.normal_near(triangle.centroid()));
      const bool curved = face.is_curved();
      if (curved && cosine > nearly_parallel) append_once(contacts.second.nearly_parallel, pair);
      if (!both_closed && !curved && cosine < parallel) continue;
      contacts.contact = true;
      append_once(contacts.second.triangle_pairs, pair);
      if (depths.may_touch(i, tolerance, Sides::rim * tolerance)) {
        contacts.first.mask |= face_bit(face.number);
      }
    }
  };
  const Vec3d reach = shape.primitive()->half();
  const Bounds there = Bounds{-reach, reach}.padded(tolerance).transformed(inverse(to_shape));
  facets.search(
      [&](const Bounds& box) {
        return box.overlaps(there) &&
               FaceDepths(faces, Patch::of_box(box, to_shape)).may_touch_any(tolerance);
      },
      compare);
  return contacts;
}

bool share_a_corner(const Triangle& a, const Triangle& b) {
  return std::find_first_of(a.corner.begin(), a.corner.end(), b.corner.begin(), b.corner.end()) !=
         a.corner.end();
}

FaceContacts of_meshes(const ContactBody& first, const ContactBody& second,
                       const Transform& second_to_first, double tolerance) {
  const double facets = first.body.facet_error() + second.body.facet_error();
  // A sheet that only crosses a face is never mistaken for it.
  const double least_cosine = first.closed && second.closed      ? 0
                              : facets > 0 && facets < tolerance ? nearly_parallel
                                                                 : parallel;
  FaceContacts contacts;
  const auto may_add = [&](std::uint32_t a, std::uint32_t b) {
    return !contacts.contact || facets > 0 || !first.contact[a] || !second.contact[b];
  };
  const auto compare = [&](const PairTriangle& a, const PairTriangle& b) {
    contacts.near = true;
    // Two sheets that carry on from each other, such as a cathode and a mirror, have no seam.
    if (!first.closed && !second.closed && share_a_corner(a.triangle, b.triangle) &&
        !coincide(a.triangle, b.triangle, 1e-3 * tolerance)) {
      return;
    }
    const double cosine = alignment(a.triangle.normal(), b.triangle.normal());
    if (cosine > nearly_parallel && cosine < aligned) {
      append_once(contacts.first.nearly_parallel, a.pair);
      append_once(contacts.second.nearly_parallel, b.pair);
    }
    if (cosine < least_cosine) return;
    contacts.contact = true;
    append_once(contacts.first.triangle_pairs, a.pair);
    append_once(contacts.second.triangle_pairs, b.pair);
  };
  for_near_triangles(first.body, second.body, second_to_first, tolerance, may_add, compare);
  return contacts;
}

/// False only if the triangle's plane passes the box by more than `margin`.
bool plane_meets(const Vec3d& point, const Vec3d& normal, const Bounds& box, double margin) {
  return std::abs(dot(normal, box.centre() - point)) <=
         0.5 * dot(absolute(normal), box.size()) + margin;
}

}  // namespace

FaceContacts find_face_contacts(const ContactBody& first, const ContactBody& second,
                                const Transform& second_to_first, double tolerance) {
  const Body &a = first.body, &b = second.body;
  const bool both_closed = first.closed && second.closed;
  if (a.is_csg() || b.is_csg())
    return find_exact_contacts(first, second, second_to_first, tolerance);
  if (a.primitive() && b.primitive()) return of_primitives(a, b, second_to_first, tolerance);
  if (a.primitive())
    return of_primitive_and_mesh(a, b.facets(), second_to_first, tolerance, both_closed);
  if (!b.primitive()) return of_meshes(first, second, second_to_first, tolerance);
  FaceContacts contacts =
      of_primitive_and_mesh(b, a.facets(), inverse(second_to_first), tolerance, both_closed);
  std::swap(contacts.first, contacts.second);
  return contacts;
}

void for_near_triangles(
    const Body& first, const Body& second, const Transform& second_to_first, double margin,
    const std::function<bool(std::uint32_t, std::uint32_t)>& wanted,
    const std::function<void(const PairTriangle&, const PairTriangle&)>& visit) {
  const Facets& small = first.facets();
  const Bounds here = first.bounds().padded(margin);
  const Bounds there = here.transformed(inverse(second_to_first));
  const auto find_partners = [&](std::uint32_t second_pair, const Triangle& own) {
    const PairTriangle b{second_pair, own.transformed(second_to_first)};
    const Bounds reach = b.triangle.bounds().padded(margin);
    const Vec3d normal = b.triangle.normal();
    const double slack = margin * norm(normal);
    small.bvh().search(
        [&](const Bounds& box) {
          return box.overlaps(reach) && plane_meets(b.triangle.corner[0], normal, box, slack);
        },
        [&](std::uint32_t pair) {
          if (!wanted(pair, b.pair)) return;
          for (int half = 0; half < small.triangle_count(pair); ++half) {
            const PairTriangle a{pair, small.triangle(pair, half)};
            if (are_near(a.triangle, b.triangle, margin)) visit(a, b);
          }
        });
  };
  second.facets().search(
      [&](const Bounds& box) {
        return box.overlaps(there) && box.transformed(second_to_first).overlaps(here);
      },
      find_partners);
}

}  // namespace aktis

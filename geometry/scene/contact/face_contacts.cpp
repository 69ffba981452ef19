#include "geometry/scene/contact/face_contacts.hpp"

#include "geometry/shapes/patch.hpp"

namespace aktis {
namespace {

/// Cosines between two normals.
constexpr double parallel = 0.9999, leaning = 0.85, aligned = 1 - 1e-12;

double alignment(const Vec3d& a, const Vec3d& b) {
  return std::abs(dot(a, b)) / (norm(a) * norm(b));
}

void note(std::vector<std::uint32_t>& triangle_pairs, std::uint32_t pair) {
  if (triangle_pairs.empty() || triangle_pairs.back() != pair) triangle_pairs.push_back(pair);
}

/// Each face of `shape` as `other` sees it.
std::array<std::optional<FaceDepths>, FaceNumber::count> faces_in(const Primitive& other,
                                                                  const Primitive& shape,
                                                                  const Transform& to_other) {
  std::array<std::optional<FaceDepths>, FaceNumber::count> result;
  const Patch whole(shape, to_other);
  for (int face = 0; face < FaceNumber::count; ++face) {
    if (has_face(shape, face)) result[face].emplace(other, whole.face(face));
  }
  return result;
}

FaceContacts of_primitives(const Primitive& a, const Primitive& b, const Transform& b_to_a,
                           double tolerance) {
  const auto of_a = faces_in(b, a, inverse(b_to_a));
  const auto of_b = faces_in(a, b, b_to_a);
  const double rim = Sides::rim * tolerance;
  FaceContacts touch;
  for (int i = 0; i < FaceNumber::count; ++i) {
    for (int j = 0; j < FaceNumber::count && of_a[i]; ++j) {
      if (!of_b[j] || !of_a[i]->may_touch(j, tolerance) || !of_b[j]->may_touch(i, tolerance)) {
        continue;
      }
      touch.near = touch.contact = true;
      if (of_b[j]->may_touch(i, tolerance, rim)) touch.first.mask |= 1U << i;
      if (of_a[i]->may_touch(j, tolerance, rim)) touch.second.mask |= 1U << j;
    }
  }
  return touch;
}

/// True if the triangle's plane, or one square to it through an edge, keeps the two apart.
bool parts(const Triangle& triangle, const Patch& patch, double margin) {
  const Vec3d normal = triangle.normal();
  const auto apart_along = [&](const Vec3d& axis) {
    if (norm(axis) == 0) return false;
    const Vec3d unit = normalized(axis);
    return gap(along(triangle, unit), patch.along(unit)) > margin;
  };
  return apart_along(normal) || apart_along(cross(normal, triangle.edge(0))) ||
         apart_along(cross(normal, triangle.edge(1))) ||
         apart_along(cross(normal, triangle.edge(2)));
}

Vec3d normal_near(const Primitive& shape, int face, const Vec3d& p) {
  if (shape.kind == Primitive::Kind::sphere) return p;
  if (is_curved(shape, face)) return {p.x, p.y, 0};
  if (shape.kind == Primitive::Kind::tube && face < FaceNumber::ends) {
    const SinCos angle = face == FaceNumber::cuts ? shape.start : shape.end;
    return {-angle.sin, angle.cos, 0};
  }
  return Patch(shape, {}).axis(face / 2);
}

/// The primitive comes first in the result.
FaceContacts of_primitive_and_mesh(const Primitive& shape, const Facets& facets,
                                   const Transform& to_shape, double tolerance, bool both_closed) {
  FaceContacts touch;
  const Patch whole(shape, {});
  const auto meet = [&](const Triangle& triangle, std::uint32_t pair) {
    const FaceDepths depths(shape, triangle);
    for (int face = 0; face < FaceNumber::count; ++face) {
      if (!depths.may_touch(face, tolerance) || parts(triangle, whole.face(face), tolerance)) {
        continue;
      }
      touch.near = true;
      const double cosine =
          alignment(triangle.normal(), normal_near(shape, face, triangle.centroid()));
      const bool curved = is_curved(shape, face);
      if (curved && cosine > leaning) note(touch.second.nearly_parallel, pair);
      if (!both_closed && !curved && cosine < parallel) continue;
      touch.contact = true;
      note(touch.second.triangle_pairs, pair);
      if (depths.may_touch(face, tolerance, Sides::rim * tolerance)) touch.first.mask |= 1U << face;
    }
  };
  const Bounds there =
      Bounds{-shape.half, shape.half}.padded(tolerance).transformed(inverse(to_shape));
  facets.bvh().search(
      [&](const Bounds& box) {
        return box.overlaps(there) &&
               FaceDepths(shape, Patch(box, to_shape)).may_touch_any(tolerance);
      },
      [&](std::uint32_t pair) {
        for (int half = 0; half < facets.triangle_count(pair); ++half) {
          meet(facets.triangle(pair, half).transformed(to_shape), pair);
        }
      });
  return touch;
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
                              : facets > 0 && facets < tolerance ? leaning
                                                                 : parallel;
  FaceContacts touch;
  const auto tells_more = [&](std::uint32_t a, std::uint32_t b) {
    return !touch.contact || facets > 0 || !first.contact[a] || !second.contact[b];
  };
  const auto meet = [&](const PairTriangle& a, const PairTriangle& b) {
    touch.near = true;
    // Two sheets that carry on from each other, such as a cathode and a mirror, have no seam.
    if (!first.closed && !second.closed && share_a_corner(a.triangle, b.triangle) &&
        !coincide(a.triangle, b.triangle, 1e-3 * tolerance)) {
      return;
    }
    const double cosine = alignment(a.triangle.normal(), b.triangle.normal());
    if (cosine > leaning && cosine < aligned) {
      note(touch.first.nearly_parallel, a.pair);
      note(touch.second.nearly_parallel, b.pair);
    }
    if (cosine < least_cosine) return;
    touch.contact = true;
    note(touch.first.triangle_pairs, a.pair);
    note(touch.second.triangle_pairs, b.pair);
  };
  for_near_triangles(first.body, second.body, second_to_first, tolerance, tells_more, meet);
  return touch;
}

/// False only if the triangle's plane passes the box by more than `margin`.
bool plane_meets(const Vec3d& point, const Vec3d& normal, const Bounds& box, double margin) {
  return std::abs(dot(normal, box.centre() - point)) <=
         0.5 * dot(absolute(normal), box.size()) + margin;
}

}  // namespace

FaceContacts find_face_contacts(const ContactBody& first, const ContactBody& second,
                                const Transform& second_to_first, double tolerance) {
  const std::optional<Primitive>&a = first.body.primitive(), &b = second.body.primitive();
  const bool both_closed = first.closed && second.closed;
  if (a && b) return of_primitives(*a, *b, second_to_first, tolerance);
  if (a) {
    return of_primitive_and_mesh(*a, second.body.facets(), second_to_first, tolerance, both_closed);
  }
  if (!b) return of_meshes(first, second, second_to_first, tolerance);
  FaceContacts touch = of_primitive_and_mesh(*b, first.body.facets(), inverse(second_to_first),
                                             tolerance, both_closed);
  std::swap(touch.first, touch.second);
  return touch;
}

void for_near_triangles(
    const Body& first, const Body& second, const Transform& second_to_first, double margin,
    const std::function<bool(std::uint32_t, std::uint32_t)>& wanted,
    const std::function<void(const PairTriangle&, const PairTriangle&)>& visit) {
  const Facets& small = first.facets();
  const Facets& large = second.facets();
  const Bounds here = first.bounds().padded(margin);
  const Bounds there = here.transformed(inverse(second_to_first));
  const auto find_partners = [&](const PairTriangle& b) {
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
  large.bvh().search(
      [&](const Bounds& box) {
        return box.overlaps(there) && box.transformed(second_to_first).overlaps(here);
      },
      [&](std::uint32_t pair) {
        for (int half = 0; half < large.triangle_count(pair); ++half) {
          find_partners({pair, large.triangle(pair, half).transformed(second_to_first)});
        }
      });
}

}  // namespace aktis

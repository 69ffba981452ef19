#include "geometry/scene/contact/exact_contacts.hpp"

#include <algorithm>

namespace aktis {
namespace {

/// How often two parts are halved before they are taken to touch.
constexpr int max_halvings = 10;

/// A face of one body, as that body and the other one see it.
struct PlacedFace {
  std::uint32_t leaf;
  const Boundary& boundary;
  const BoundaryFace& face;
  const Transform& to_other;
  ExactSurface surface;     ///< in its own body's frame
  ExactSurface from_other;  ///< the same, in the other's

  PlacedFace(std::uint32_t index, const Body& body, const BoundaryFace& own, const Transform& there,
             const Transform& back)
      : leaf(index),
        boundary(body.boundary()),
        face(own),
        to_other(there),
        surface(boundary.surface_of(own)),
        from_other(seen_from(surface, back)) {}

  std::uint32_t trim() const { return boundary.trim_of(face); }
};

template <class Enter, class Visit>
void for_each_face(const Body& body, const Enter& enter, const Visit& visit) {
  if (body.is_mesh()) {
    body.facets().search(enter, [&](std::uint32_t pair, const Triangle& triangle) {
      if (norm(triangle.normal()) > 0) visit(pair, BoundaryFace::of(triangle));
    });
  } else {
    body.boundary().bvh.search(
        enter, [&](std::uint32_t index) { visit(index, body.boundary().faces[index]); });
  }
}

/// Calls `visit(a, b)` for the faces of the two bodies whose boxes come within `tolerance`, until
/// `done()`.
template <class Visit, class Done>
void for_near_faces(const Body& first, const Body& second, const Transform& to_second,
                    double tolerance, const Visit& visit, const Done& done) {
  const Transform to_first = inverse(to_second);
  const Bounds reach = second.bounds().padded(tolerance), reach_here = reach.transformed(to_first);
  const auto is_near = [&](const Bounds& box) {
    return !done() && box.overlaps(reach_here) && box.transformed(to_second).overlaps(reach);
  };
  for_each_face(first, is_near, [&](std::uint32_t index, const BoundaryFace& face) {
    const PlacedFace a(index, first, face, to_second, to_first);
    const Bounds here = face.bounds.padded(tolerance);
    const Bounds there = face.part.bounds(to_affine(to_second)).padded(tolerance);
    const auto meets = [&](const Bounds& box) {
      return !done() && box.overlaps(there) && box.transformed(to_first).overlaps(here) &&
             std::abs(a.from_other.height(box.centre())) <= 0.501 * box.diagonal() + tolerance;
    };
    for_each_face(second, meets, [&](std::uint32_t other, const BoundaryFace& other_face) {
      visit(a, PlacedFace(other, second, other_face, to_first, to_second));
    });
  });
}

/// A part of a face.
struct PartOf {
  const PlacedFace& owner;
  FacePart part;

  bool exists() const { return !part.is_flat() || part.polygon().size() >= 3; }
};

/// Whether a plane along one of the edges of `a`, or across an axis of its frame, separates the
/// two.
bool lie_apart(const PartOf& a, const PartOf& b, double tolerance) {
  const Transform& to_a = b.owner.to_other;
  std::vector<Vec3d> axes = a.part.edge_normals();
  axes.insert(axes.end(), {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}});
  return std::any_of(axes.begin(), axes.end(), [&](const Vec3d& axis) {
    const Interval of_b = b.part.along(unrotate(to_a.rotation, axis));
    const double shift = dot(axis, to_a.position);
    return gap(a.part.along(axis), {of_b.lower + shift, of_b.upper + shift}) > tolerance;
  });
}

/// False only if the trim of `a` hides all of its points that are near `b`. A strip of width `rim`
/// along the trim's edges counts as hidden too.
bool trim_allows(const PartOf& a, const PartOf& b, double tolerance, double rim) {
  return a.owner.boundary.may_be_visible(a.owner.trim(), [&](const ExactSurface& surface) {
    const Interval of_a = heights(a.part, surface);
    const Interval of_b = heights(b.part, seen_from(surface, b.owner.to_other));
    return Boundary::PossibleSides{std::max(of_a.lower, of_b.lower - tolerance) <= -rim,
                                   std::min(of_a.upper, of_b.upper + tolerance) >= rim};
  });
}

bool may_meet(const PartOf& a, const PartOf& b, double tolerance, double rim) {
  const auto reaches = [&](const PartOf& own, const PartOf& other) {
    return heights(own.part, other.owner.from_other).holds(0, tolerance);
  };
  if (!a.exists() || !b.exists()) return false;
  // Heights above a plane cost least, and those above a curved surface most.
  if ((b.part.is_flat() && !reaches(a, b)) || (a.part.is_flat() && !reaches(b, a))) return false;
  if (lie_apart(a, b, tolerance) || lie_apart(b, a, tolerance)) return false;
  if ((!b.part.is_flat() && !reaches(a, b)) || (!a.part.is_flat() && !reaches(b, a))) return false;
  return trim_allows(a, b, tolerance, rim) && trim_allows(b, a, tolerance, 0);
}

/// Whether `test(a, b)` holds for either half of the larger part.
template <class Test>
bool either_half(const PartOf& a, const PartOf& b, const Test& test) {
  const bool splits_a = a.part.bounds().diagonal() > b.part.bounds().diagonal();
  for (FacePart& half : (splits_a ? a : b).part.halves()) {
    if (splits_a ? test({a.owner, std::move(half)}, b) : test(a, {b.owner, std::move(half)}))
      return true;
  }
  return false;
}

bool are_whole_polygons(const PartOf& a, const PartOf& b) {
  return a.owner.face.patch == BoundaryFace::no_patch &&
         b.owner.face.patch == BoundaryFace::no_patch;
}

/// False only if the parts are further apart than the tolerance, but for the `rim` of a's trim.
bool may_touch(const PartOf& a, const PartOf& b, double tolerance, double rim, int halvings = 0) {
  if (!may_meet(a, b, tolerance, rim)) return false;
  if (halvings == max_halvings || are_whole_polygons(a, b)) return true;
  return either_half(a, b, [&](const PartOf& one, const PartOf& other) {
    return may_touch(one, other, tolerance, rim, halvings + 1);
  });
}

/// Whether more of `a` than the rim that navigation takes care of may touch `b`.
bool touches_within_rim(const PlacedFace& a, const PlacedFace& b, double tolerance) {
  const double rim = (Sides::rim - 0.5) * tolerance;
  return may_touch({a, a.face.part.without_rim(rim * a.surface.stretch)}, {b, b.face.part},
                   tolerance, rim);
}

/// The face of a primitive that a face of its boundary is part of.
FaceMask mask_of(const Body& body, const PlacedFace& face) {
  const Vec3d point = face.face.part.inner_point();
  FaceMask mask = 0;
  for (const SolidFace& candidate : body.faces()) {
    const Interval depth = std::visit(
        [&](const auto& kind) {
          return kind.depths(Patch::of_box({point, point}, {}));
        },
        candidate.surface);
    if (depth.holds(0, 1e-12 * body.bounds().extent())) mask |= face_bit(candidate.number);
  }
  return mask;
}

/// Flags a face that touches `other`, unless only its rim does.
void flag_face(const ContactBody& body, const PlacedFace& face, const PlacedFace& other,
               double tolerance, FaceContacts::Faces& flags) {
  if (body.body.primitive()) {
    const FaceMask mask = mask_of(body.body, face);
    if ((flags.mask & mask) != mask && touches_within_rim(face, other, tolerance))
      flags.mask |= mask;
    return;
  }
  if (body.body.is_mesh() && !other.face.part.is_flat()) {
    const Vec3d normal = offset_from(other.from_other, *face.face.point).normal;
    if (std::abs(dot(normal, face.face.normal)) > 0.85) flags.nearly_parallel.push_back(face.leaf);
  }
  if (body.contact[face.leaf] ||
      (!flags.triangle_pairs.empty() && flags.triangle_pairs.back() == face.leaf))
    return;
  if (face.face.patch == BoundaryFace::no_patch || touches_within_rim(face, other, tolerance)) {
    flags.triangle_pairs.push_back(face.leaf);
  }
}

/// Finds points of a face on both sides of a line where another face meets it.
class CrossingSampler {
 public:
  CrossingSampler(double tolerance, const std::function<bool(const Vec3d&)>& visit)
      : tolerance_(tolerance), visit_(visit) {}

  bool done() const { return done_; }

  void test(const Vec3d& point) { done_ = done_ || visit_(point); }

  /// True once it has found such a line.
  bool search(const PartOf& a, const PartOf& b, int halvings) {
    if (!may_meet(a, b, tolerance_, 0) || !straddles(a, b)) return false;
    const bool a_is_smaller = a.part.bounds().diagonal() < b.part.bounds().diagonal();
    const Vec3d start =
        a_is_smaller ? a.part.inner_point() : b.owner.to_other.to_outer(b.part.inner_point());
    if (sample_near(a.owner, b.owner, start)) return true;
    // If the other face only touches this one, its neighbours have the crossings, if any.
    const int next = halvings + (straddles(b, a) ? 1 : 3);
    return next <= max_halvings + 4 &&
           either_half(a, b, [&](const PartOf& one, const PartOf& other) {
             return search(one, other, next);
           });
  }

 private:
  bool straddles(const PartOf& a, const PartOf& b) const {
    const Interval range = heights(a.part, b.owner.from_other);
    return range.lower < -tolerance_ && range.upper > tolerance_;
  }

  /// Newton's method finds the point of both surfaces that is nearest to `point`.
  bool sample_near(const PlacedFace& a, const PlacedFace& b, Vec3d point) {
    for (int round = 0; round < 12; ++round) {
      const SurfaceOffset own = offset_from(a.surface, point),
                          other = offset_from(b.from_other, point);
      const double cosine = dot(own.normal, other.normal);
      const Vec3d across = fma(-cosine, own.normal, other.normal);
      if (norm(across) < 1e-12) return false;
      if (std::max(std::abs(own.distance), std::abs(other.distance)) <= tolerance_ / 8) {
        if (a.boundary.margin(a.face, point) < -tolerance_ ||
            b.boundary.margin(b.face, a.to_other.to_outer(point)) < -tolerance_) {
          return false;
        }
        sample_beside(a, b, point, across);
        return true;
      }
      point =
          fma(-own.distance, own.normal,
              fma((cosine * own.distance - other.distance) / dot(across, across), across, point));
    }
    return false;
  }

  /// `across` lies in the face, and its length is the sine of the angle between the two faces.
  void sample_beside(const PlacedFace& a, const PlacedFace& b, const Vec3d& point,
                     const Vec3d& across) {
    const double size = std::min(a.face.bounds.diagonal(), b.face.bounds.diagonal());
    for (const double side : {-1, 1}) {
      double step = size / 8;
      while (step * norm(across) > tolerance_ && !done_) {
        const Vec3d beside = projected_on(a.surface, fma(side * step, normalized(across), point));
        if (a.boundary.margin(a.face, beside) > 0) test(beside);
        step /= 32;
      }
    }
  }

  double tolerance_;
  const std::function<bool(const Vec3d&)>& visit_;
  bool done_ = false;
};

}  // namespace

FaceContacts find_exact_contacts(const ContactBody& first, const ContactBody& second,
                                 const Transform& second_to_first, double tolerance) {
  FaceContacts contacts;
  const auto compare = [&](const PlacedFace& a, const PlacedFace& b) {
    if (!may_touch({a, a.face.part}, {b, b.face.part}, tolerance, 0)) return;
    contacts.near = contacts.contact = true;
    flag_face(first, a, b, tolerance, contacts.first);
    flag_face(second, b, a, tolerance, contacts.second);
  };
  for_near_faces(first.body, second.body, inverse(second_to_first), tolerance, compare,
                 [] { return false; });
  return contacts;
}

void sample_near_faces(const Body& own, const Body& other, const Transform& to_other,
                       double tolerance, const std::function<bool(const Vec3d&)>& visit) {
  CrossingSampler sampler(tolerance, visit);
  const auto done = [&] { return sampler.done(); };
  // A few points settle most overlaps.
  const std::vector<BoundaryFace>& faces = own.boundary().faces;
  for (std::size_t i = 0; i < faces.size(); i += 1 + faces.size() / 32) {
    if (faces[i].point) sampler.test(*faces[i].point);
  }
  std::optional<Vec3d> tested;
  const auto compare = [&](const PlacedFace& a, const PlacedFace& b) {
    if (a.face.point && !(tested == a.face.point)) sampler.test(*a.face.point);
    tested = a.face.point;
    sampler.search({a, a.face.part}, {b, b.face.part}, 0);
  };
  for_near_faces(own, other, to_other, tolerance, compare, done);
}

}  // namespace aktis

#include "geometry/scene/contact/face_pairs.hpp"

#include <algorithm>

namespace aktis {
namespace {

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

/// Whether a plane along one of the edges of `a` separates the two.
bool lie_apart(const PartOf& a, const PartOf& b, double tolerance) {
  const Transform& to_a = b.owner.to_other;
  const auto separates = [&](const Vec3d& axis) {
    const Interval of_b = b.part.along(unrotate(to_a.rotation, axis));
    const double shift = dot(axis, to_a.position);
    return gap(a.part.along(axis), {of_b.lower + shift, of_b.upper + shift}) > tolerance;
  };
  const std::vector<Vec3d> axes = a.part.edge_normals();
  return std::any_of(axes.begin(), axes.end(), separates);
}

/// False only if the trim of `a` hides all of its points that are near `b`. A strip of width `rim`
/// along the trim's edges counts as hidden too.
bool trim_allows(const PartOf& a, const PartOf& b, double tolerance, double rim,
                 std::int64_t* budget) {
  const Boundary& boundary = a.owner.boundary;
  return boundary.may_be_visible(boundary.trim_of(a.owner.face), [&](const ExactSurface& surface) {
    if (budget != nullptr) --*budget;
    const Interval of_a = heights(a.part, surface);
    const Interval of_b = heights(b.part, seen_from(surface, b.owner.to_other));
    return Boundary::PossibleSides{std::max(of_a.lower, of_b.lower - tolerance) <= -rim,
                                   std::min(of_a.upper, of_b.upper + tolerance) >= rim};
  });
}

}  // namespace

void for_near_faces(const Body& first, const Body& second, const Transform& to_second,
                    double tolerance,
                    const std::function<bool(const PlacedFace&, const PlacedFace&)>& visit) {
  const Transform to_first = inverse(to_second);
  const Bounds reach = second.bounds().padded(tolerance), reach_here = reach.transformed(to_first);
  bool done = false;
  const auto is_near = [&](const Bounds& box) {
    return !done && box.overlaps(reach_here) && box.transformed(to_second).overlaps(reach);
  };
  for_each_face(first, is_near, [&](std::uint32_t index, const BoundaryFace& face) {
    const PlacedFace a(index, first, face, to_second, to_first);
    const Bounds here = face.bounds.padded(tolerance);
    const Bounds there = face.part.bounds(to_affine(to_second)).padded(tolerance);
    const auto meets = [&](const Bounds& box) {
      return !done && box.overlaps(there) && box.transformed(to_first).overlaps(here) &&
             std::abs(a.from_other.height(box.centre())) <= 0.501 * box.diagonal() + tolerance;
    };
    // Neighbouring patches mostly share their surface, so one bound rules out all of them.
    std::vector<std::pair<std::uint32_t, bool>> reached;
    const auto reaches = [&](const BoundaryFace& other) {
      const std::uint32_t surface = second.boundary().patches[other.patch].surface;
      for (const auto& [known, result] : reached) {
        if (known == surface) return result;
      }
      const ExactSurface seen = seen_from(second.boundary().surfaces[surface], to_second);
      return reached.emplace_back(surface, heights(face.part, seen).holds(0, tolerance)).second;
    };
    for_each_face(second, meets, [&](std::uint32_t leaf, const BoundaryFace& other) {
      if (done || !(other.part.is_flat() || reaches(other))) return;
      done = visit(a, PlacedFace(leaf, second, other, to_first, to_second));
    });
  });
}

bool may_meet(const PartOf& a, const PartOf& b, double tolerance, double rim_of_a, double rim_of_b,
              std::int64_t* trim_budget) {
  const auto reaches = [&](const PartOf& own, const PartOf& other) {
    return heights(own.part, other.owner.from_other).holds(0, tolerance);
  };
  // Heights above a plane cost least, and those above a curved surface most.
  if ((b.part.is_flat() && !reaches(a, b)) || (a.part.is_flat() && !reaches(b, a))) return false;
  if (lie_apart(a, b, tolerance) || lie_apart(b, a, tolerance)) return false;
  if (!a.part.bounds().padded(tolerance).overlaps(b.part.bounds(to_affine(b.owner.to_other)))) {
    return false;
  }
  if ((!b.part.is_flat() && !reaches(a, b)) || (!a.part.is_flat() && !reaches(b, a))) return false;
  return trim_allows(a, b, tolerance, rim_of_a, trim_budget) &&
         trim_allows(b, a, tolerance, rim_of_b, trim_budget);
}

bool either_half(const PartOf& a, const PartOf& b,
                 const std::function<bool(const PartOf&, const PartOf&)>& test) {
  const bool splits_a = a.part.bounds().diagonal() > b.part.bounds().diagonal();
  for (const FacePart& half : (splits_a ? a : b).part.halves()) {
    if (half.is_flat() && half.polygon().size() < 3) continue;
    if (splits_a ? test({a.owner, half}, b) : test(a, {b.owner, half})) return true;
  }
  return false;
}

}  // namespace aktis

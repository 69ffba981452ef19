// Finds the boundary that ends a ray segment. The fast search proposes one face, and the exact test
// confirms it. Whatever is in doubt goes to the robust path, which gives the same answer more
// slowly. docs/methods/navigation.md has the whole picture.
#pragma once

#include "geometry/navigation/boundary/robust_path.hpp"
#include "geometry/navigation/traversal/hit_search.hpp"

namespace aktis {

/// Confirms the candidate of a finished search with the exact test, and sets `crossing`. If the
/// search found nothing, it leaves `crossing` alone. Returns false if the segment needs the robust
/// path.
template <bool Primitives, bool Patches = Primitives>
AKTIS_FUNCTION bool resolve_hit(const GeometryView& geometry, const RaySegment& segment,
                                const Ray& ray, std::uint32_t volume, std::uint32_t medium,
                                BoundaryCrossing& crossing) {
  if (segment.best.instance == none) return true;
  crossing = {};
  const HitCandidate best = segment.best;
  const FaceHit face =
      Primitives && best.triangle == HitCandidate::primitive
          ? exact_primitive(geometry, ray, best.instance, RaySegment::nowhere)
      : Patches && geometry.triangle_pairs[best.triangle / 2].tag.has(TrianglePairTag::curved)
          ? exact_patch<true>(geometry, ray, best.instance, best.triangle / 2, RaySegment::nowhere)
          : exact_triangle<Patches>(geometry, ray, best);
  const float bump = face.bump(geometry.bump_distance);
  if (!face.found() || face.t + 2 * bump >= segment.second_nearest) return false;
  if (face.t > segment.length) return true;
  const Sides& sides = load(geometry.sides[face.solid]);
  const bool contact = face.contact || (sides.bits & Sides::contact) != 0;
  if (contact) {
    return Primitives && cross_mapped_face(geometry, face, sides, ray, volume, medium, crossing);
  }
  if (face.clearance <= geometry.edge_zone()) return false;
  crossing = cross_lone_face(face, sides, bump, volume, medium);
  return true;
}

/// The robust path, for a segment that `resolve_hit` left in doubt. It may move `origin` aside by a
/// few times its rounding, to miss an edge.
AKTIS_FUNCTION BoundaryCrossing resolve_hit_robustly(const GeometryView& geometry,
                                                     const RaySegment& segment, Vec3d& origin,
                                                     const Vec3f& direction, std::uint32_t volume,
                                                     std::uint32_t medium) {
  // The search has no bound on a boundary that it left out.
  const bool bounded = segment.length <= geometry.volumes[volume].exit_length;
  const double from = bounded && segment.nearest > 0
                          ? segment.nearest
                          : FaceHit::farthest_behind(geometry.bump_distance);
  const BoundaryCrossing crossing =
      find_crossing_robustly(geometry, {origin, direction}, volume, medium, from, segment.length);
  if (!(crossing.shift == Vec3f{})) origin = origin + cast<double>(crossing.shift);
  return crossing;
}

/// Finds the first boundary within `length` of a ray. `face` is the face that the ray starts on,
/// and becomes the one that it ends on, if that is known.
AKTIS_FUNCTION BoundaryCrossing trace_segment(const GeometryView& geometry, Ray& ray,
                                              std::uint32_t volume, std::uint32_t medium,
                                              float length, HitCandidate& face) {
  TraversalStack stack;
  const RaySegment segment = search_segment<true>(geometry, ray, volume, length, face, stack);
  BoundaryCrossing crossing;
  const bool resolved = resolve_hit<true>(geometry, segment, ray, volume, medium, crossing);
  if (!resolved)
    crossing = resolve_hit_robustly(geometry, segment, ray.origin, ray.direction, volume, medium);
  face = resolved && crossing.kind != BoundaryCrossing::Kind::none ? segment.best : HitCandidate{};
  return crossing;
}

}  // namespace aktis

// The search for the nearest face that runs the exact test at every leaf.
#pragma once

#include "geometry/navigation/traversal/face_hit.hpp"
#include "geometry/navigation/traversal/traversal.hpp"

namespace aktis {

/// The first hit within (after, before] for which `accept(face, instance)` is true, in the BVHs of
/// `contents` and `boundary`.
template <class Accept>
AKTIS_FUNCTION FaceHit nearest_face(const GeometryView& geometry, BvhLink contents,
                                    BvhLink boundary, const Ray& ray, double after, double before,
                                    const Accept& accept) {
  const Ray ahead{ray.at(after), ray.direction};
  const auto length_to = [&](double t) { return static_cast<float>(min(t - after, 1e30)); };
  TraversalStack stack;
  Traversal traversal;
  traversal.begin(geometry, contents, boundary, ahead, length_to(before), stack);
  FaceHit nearest;
  const auto consider = [&](const FaceHit& face) {
    if (!face.found() || face.t <= after || face.t > before || !face.precedes(nearest)) return;
    nearest = face;
    traversal.limit = length_to(face.t);
  };
  traversal.run(geometry, ahead, stack, [&] {
    const Instance& instance = load(geometry.instances[traversal.instance]);
    const LocalRay local(geometry, instance, ray);
    const auto takes = [&](const FaceHit& face) { return accept(face, instance); };
    if (traversal.next.target() == LinkTarget::primitive) {
      return consider(intersect_primitive(geometry, instance, local, after, min(before, nearest.t),
                                          Sense::both, takes));
    }
    const std::uint32_t pair = traversal.next.index();
    const TrianglePairTag& tag = load(geometry.triangle_pairs[pair].tag);
    const std::uint32_t halves = tag.has(TrianglePairTag::single) ? 1 : 2;
    AKTIS_NO_UNROLL
    for (std::uint32_t half = 0; half < halves; ++half) {
      if (tag.has(TrianglePairTag::curved)) {
        // Entries and exits are searched apart, since at an apex they have the same distance.
        consider(intersect_patch(geometry, instance, local, pair, after, min(before, nearest.t),
                                 half == 0 ? Sense::entries : Sense::exits, takes));
        continue;
      }
      FaceHit face = intersect_triangle(geometry, instance, local, 2 * pair + half);
      trim_hit(geometry, local, pair, face);
      if (face.found() && takes(face)) consider(face);
    }
  });
  return nearest;
}

}  // namespace aktis

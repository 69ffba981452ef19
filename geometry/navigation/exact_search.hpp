// The nearest face, with the exact test at every leaf.
#pragma once

#include "geometry/navigation/face.hpp"
#include "geometry/navigation/walk.hpp"

namespace aktis {

/// The first face within (after, before] that `accept(face, instance)` takes, among those that
/// `contents` and `boundary` lead to.
template <class Accept>
AKTIS_FUNCTION Face nearest_face(const GeometryView& geometry, Link contents, Link boundary,
                                 const Ray& ray, double after, double before,
                                 const Accept& accept) {
  const Ray ahead{ray.at(after), ray.direction};
  const auto length_to = [&](double t) { return static_cast<float>(min(t - after, 1e30)); };
  Stack stack;
  Walk walk;
  walk.begin(contents, boundary, ahead, length_to(before), stack);
  Face nearest;
  const auto consider = [&](const Face& face) {
    if (!face.found() || face.t <= after || face.t > before || !face.precedes(nearest)) return;
    nearest = face;
    walk.limit = length_to(face.t);
  };
  walk.run(geometry, ahead, stack, [&] {
    const Instance instance = load(geometry.instances[walk.instance]);
    const LocalRay local(geometry, instance, ray);
    const auto takes = [&](const Face& face) { return accept(face, instance); };
    if (walk.next.target() == Target::primitive) {
      return consider(
          cross_primitive(geometry, instance, local, after, min(before, nearest.t), takes));
    }
    const std::uint32_t quad = walk.next.index();
    const std::uint32_t halves = geometry.quads[quad].tag.has(QuadTag::single) ? 1 : 2;
    AKTIS_NO_UNROLL
    for (std::uint32_t half = 0; half < halves; ++half) {
      const Face face = cross_triangle(geometry, instance, local, 2 * quad + half);
      if (face.found() && takes(face)) consider(face);
    }
  });
  return nearest;
}

}  // namespace aktis

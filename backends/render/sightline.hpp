// A ray from the eye, taken from face to face by the navigator that moves the photons.
#pragma once

#include "backends/render/shot.hpp"
#include "geometry/navigation/flight.hpp"

namespace aktis {

/// Whether a ray comes to the nearest face of a sheet from outside.
AKTIS_COLD_FUNCTION bool meets_front(GeometryView geometry, Ray ray, std::uint32_t volume,
                                     std::uint32_t sheet, double from) {
  const Volume& record = geometry.volumes[volume];
  return nearest_face(geometry, record.contents, record.boundary, ray, from, 1e30,
                      [&](const Face& face, const Instance&) { return face.solid == sheet; })
      .entering;
}

/// A face as it is drawn.
struct Sighting {
  std::uint32_t solid = none;
  bool front = true;
  bool near = false;  ///< it stands between the eye and the detector's centre
  std::uint32_t opacity = 0;
  std::uint32_t surface = none, channel = none;
  Vec3f normal;
  double distance = 0;  ///< from the eye
};

struct Sightline {
  /// Faces on one line, beyond which it is given up.
  static constexpr int most_faces = 2000;

  Ray ray;
  std::uint32_t volume = world_volume, medium = 0;
  double gone = 0;  ///< from the eye
  Candidate face{};

  /// Starts at the eye, or where the line comes into the world. False if it never does.
  AKTIS_FUNCTION bool begin(const Scenery& scenery, const Shot& shot, const Vec3f& direction) {
    ray = {shot.lens.eye, direction};
    medium = shot.eye_medium;
    if (shot.eye_volume != none) {
      volume = shot.eye_volume;
      return true;
    }
    double out = 1e300;
    AKTIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double slope = direction[axis] == 0 ? 1e30 : 1 / double{direction[axis]};
      const double a = (scenery.lower[axis] - ray.origin[axis]) * slope;
      const double b = (scenery.upper[axis] - ray.origin[axis]) * slope;
      gone = max(gone, min(a, b));
      out = min(out, max(a, b));
    }
    ray.origin = ray.at(gone);
    return gone < out;
  }

  AKTIS_FUNCTION static float reach(const Scenery& scenery) {
    return 2 * norm(cast<float>(scenery.upper - scenery.lower));
  }

  AKTIS_FUNCTION static bool ends_at(const Passage& passage) {
    return passage.kind == Passage::Kind::open || passage.after == 0;
  }

  AKTIS_FUNCTION void pass(const Passage& passage) {
    ray.origin = ray.at(passage.after);
    gone += passage.after;
    volume = passage.volume;
    medium = passage.medium;
  }

  /// Of the solids that the line leaves and enters at `passage`, the most opaque.
  AKTIS_FUNCTION Sighting sight(const Scenery& scenery, const Passage& passage) const {
    const Vec3f outwards = cast<float>(ray.at(passage.before) - scenery.centre);
    // The margin keeps a face whose plane holds the centre from being speckled by rounding.
    const bool near = dot(passage.normal, outwards) > 1e-3F * scenery.radius;
    Sighting best{none,
                  true,
                  near,
                  0,
                  passage.surface,
                  passage.channel,
                  passage.normal,
                  gone + passage.before};
    const auto consider = [&](std::uint32_t solid, bool front) {
      const Look look = load(scenery.looks[solid]);
      const std::uint32_t opacity = best.near ? look.near_opacity : look.opacity;
      if (opacity == 0 || opacity < best.opacity) return;
      if (opacity == best.opacity && solid != passage.solid) return;
      best.solid = solid;
      best.front = front;
      best.opacity = opacity;
    };
    for (std::uint32_t left = volume, entered = passage.volume; left != entered;) {
      const bool front = entered > left;
      const Lineage lineage = scenery.lineages[max(left, entered)];
      consider(lineage.solid, front);
      entered = front ? lineage.mother : entered;
      left = front ? left : lineage.mother;
    }
    if (passage.solid != none && scenery.geometry.sides[passage.solid].volume == none) {
      consider(passage.solid, !scenery.sided || meets_front(scenery.geometry, ray, volume,
                                                            passage.solid, 0.5 * passage.before));
    }
    return best;
  }

  /// The cut plane's section through the volume at hand.
  AKTIS_FUNCTION Sighting section(const Scenery& scenery, const CutPlane& cut,
                                  double distance) const {
    const std::uint32_t solid = scenery.lineages[volume].solid;
    const std::uint32_t opacity = solid == none ? 0 : scenery.looks[solid].section;
    return {solid, true, false, opacity, none, none, cast<float>(cut.normal), distance};
  }
};

/// Calls `visit(sighting, line, passage)` for what is drawn along a direction, nearest first, until
/// it returns false.
template <class Visit>
AKTIS_FUNCTION void look_along(const Scenery& scenery, const Shot& shot, const Vec3f& direction,
                               const Visit& visit) {
  const double height = shot.cut.height(shot.lens.eye);
  const double climb = dot(shot.cut.normal, cast<double>(direction));
  if (height > 0 && climb >= 0) return;
  const double from = height > 0 ? -height / climb : -1, to = climb > 0 ? -height / climb : 1e300;
  Sightline line;
  if (!line.begin(scenery, shot, direction)) return;
  const float reach = Sightline::reach(scenery);
  AKTIS_NO_UNROLL
  for (int faces = 0; faces < Sightline::most_faces; ++faces) {
    const Passage passage =
        fly(scenery.geometry, line.ray, line.volume, line.medium, reach, line.face);
    if (Sightline::ends_at(passage)) return;
    const double distance = line.gone + passage.before;
    if (distance > to) return;
    AKTIS_NO_UNROLL
    for (int turn = line.gone <= from ? 0 : 1; turn < 2 && distance > from; ++turn) {
      const Sighting seen =
          turn == 0 ? line.section(scenery, shot.cut, from) : line.sight(scenery, passage);
      if (seen.opacity > 0 && !visit(seen, line, passage)) return;
    }
    line.pass(passage);
  }
}

}  // namespace aktis

// A ray from the camera, taken from face to face by the same navigator that moves the photons.
#pragma once

#include "backends/render/render_params.hpp"
#include "geometry/navigation/navigator.hpp"

namespace aktis {

/// Whether a ray comes to the nearest face of a sheet from outside.
AKTIS_COLD_FUNCTION bool meets_front(GeometryView geometry, Ray ray, std::uint32_t volume,
                                     std::uint32_t sheet, double from) {
  const Volume& record = geometry.volumes[volume];
  return nearest_face(geometry, record.contents, record.boundary, ray, from, 1e30,
                      [&](const FaceHit& face, const Instance&) { return face.solid == sheet; })
      .entering;
}

/// A face as it is drawn.
struct VisibleFace {
  std::uint32_t solid = none;
  bool front = true;
  bool near = false;  ///< it stands between the camera and the detector's centre
  std::uint32_t opacity = 0;
  std::uint32_t surface = none, channel = none;
  Vec3f normal;
  double distance = 0;  ///< from the camera
};

struct ViewRay {
  /// A ray is given up after this many faces.
  static constexpr int max_faces = 2000;

  Ray ray;
  std::uint32_t volume = world_volume, medium = 0;
  double travelled = 0;  ///< the distance travelled from the camera
  HitCandidate face{};

  /// Starts at the camera, or where the ray comes into the world. False if it never does.
  AKTIS_FUNCTION bool begin(const RenderScene& scene, const RenderParams& params,
                            const Vec3f& direction) {
    ray = {params.camera.eye, direction};
    medium = params.eye_medium;
    if (params.eye_volume != none) {
      volume = params.eye_volume;
      return true;
    }
    double out = 1e300;
    AKTIS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double slope = direction[axis] == 0 ? 1e30 : 1 / double{direction[axis]};
      const double a = (scene.lower[axis] - ray.origin[axis]) * slope;
      const double b = (scene.upper[axis] - ray.origin[axis]) * slope;
      travelled = max(travelled, min(a, b));
      out = min(out, max(a, b));
    }
    ray.origin = ray.at(travelled);
    return travelled < out;
  }

  AKTIS_FUNCTION static float reach(const RenderScene& scene) {
    return 2 * norm(cast<float>(scene.upper - scene.lower));
  }

  AKTIS_FUNCTION static bool ends_at(const BoundaryCrossing& crossing) {
    return crossing.kind == BoundaryCrossing::Kind::none || crossing.after == 0;
  }

  AKTIS_FUNCTION void pass(const BoundaryCrossing& crossing) {
    ray.origin = ray.at(crossing.after);
    travelled += crossing.after;
    volume = crossing.volume;
    medium = crossing.medium;
  }

  /// The face to draw at `crossing`: that of the most opaque solid that the ray leaves or enters
  /// there.
  AKTIS_FUNCTION VisibleFace visible_face(const RenderScene& scene,
                                          const BoundaryCrossing& crossing) const {
    const Vec3f outwards = cast<float>(ray.at(crossing.before) - scene.centre);
    // The margin keeps a face whose plane holds the centre from being speckled by rounding.
    const bool near = dot(crossing.normal, outwards) > 1e-3F * scene.radius;
    VisibleFace best{none,
                     true,
                     near,
                     0,
                     crossing.surface,
                     crossing.channel,
                     crossing.normal,
                     travelled + crossing.before};
    const auto consider = [&](std::uint32_t solid, bool front) {
      const SolidStyle& solid_style = load(scene.solid_styles[solid]);
      const std::uint32_t opacity = best.near ? solid_style.near_opacity : solid_style.opacity;
      if (opacity == 0 || opacity < best.opacity) return;
      if (opacity == best.opacity && solid != crossing.solid) return;
      best.solid = solid;
      best.front = front;
      best.opacity = opacity;
    };
    for (std::uint32_t left = volume, entered = crossing.volume; left != entered;) {
      const bool front = entered > left;
      const VolumeParent parent = scene.parents[max(left, entered)];
      consider(parent.solid, front);
      entered = front ? parent.mother : entered;
      left = front ? left : parent.mother;
    }
    if (crossing.solid != none && scene.geometry.sides[crossing.solid].volume == none) {
      consider(crossing.solid,
               !scene.two_sided ||
                   meets_front(scene.geometry, ray, volume, crossing.solid, 0.5 * crossing.before));
    }
    return best;
  }

  /// The cut plane's section through the volume at hand.
  AKTIS_FUNCTION VisibleFace section(const RenderScene& scene, const CutPlane& cut,
                                     double distance) const {
    const std::uint32_t solid = scene.parents[volume].solid;
    const std::uint32_t opacity = solid == none ? 0 : scene.solid_styles[solid].section_opacity;
    return {solid, true, false, opacity, none, none, cast<float>(cut.normal), distance};
  }
};

/// Calls `visit(face, line, crossing)` for what is drawn along a direction, nearest first, until
/// it returns false.
template <class Visit>
AKTIS_FUNCTION void trace_view_ray(const RenderScene& scene, const RenderParams& params,
                                   const Vec3f& direction, const Visit& visit) {
  const double height = params.cut.height(params.camera.eye);
  const double climb = dot(params.cut.normal, cast<double>(direction));
  if (height > 0 && climb >= 0) return;
  const double from = height > 0 ? -height / climb : -1, to = climb > 0 ? -height / climb : 1e300;
  ViewRay line;
  if (!line.begin(scene, params, direction)) return;
  const float reach = ViewRay::reach(scene);
  AKTIS_NO_UNROLL
  for (int faces = 0; faces < ViewRay::max_faces; ++faces) {
    const BoundaryCrossing crossing =
        trace_segment(scene.geometry, line.ray, line.volume, line.medium, reach, line.face);
    if (ViewRay::ends_at(crossing)) return;
    const double distance = line.travelled + crossing.before;
    if (distance > to) return;
    AKTIS_NO_UNROLL
    for (int part = line.travelled <= from ? 0 : 1; part < 2 && distance > from; ++part) {
      const VisibleFace seen =
          part == 0 ? line.section(scene, params.cut, from) : line.visible_face(scene, crossing);
      if (seen.opacity > 0 && !visit(seen, line, crossing)) return;
    }
    line.pass(crossing);
  }
}

}  // namespace aktis

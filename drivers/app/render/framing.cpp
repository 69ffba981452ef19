#include "drivers/app/render/framing.hpp"

#include "geometry/scene/locate.hpp"

namespace aktis::app {
namespace {

/// The shares of the picture's height and width that the detector may fill. A legend needs room.
constexpr double fill_height = 0.92, fill_width = 0.92, fill_beside_legend = 0.7;
/// How far in front of the target the front cut lies, in the detector's half-depths.
constexpr double front_cut = 0.3;

/// The horizontal axis from which the azimuth is measured.
Vec3d first_axis(const Vec3d& up) { return {up.z, up.x, up.y}; }

Vec3d direction_from(const Camera& camera) {
  const auto [azimuth, elevation] = camera.angles.value_or(std::array<double, 2>{-60, 20});
  const SinCos around = sincos_degrees(azimuth), above = sincos_degrees(elevation);
  const Vec3d first = first_axis(camera.up);
  return above.cos * (around.cos * first + around.sin * cross(camera.up, first)) +
         above.sin * camera.up;
}

struct Axes {
  Vec3d back, right, up;
};

Axes axes_of(const Vec3d& back, const Vec3d& up) {
  const Vec3d side = cross(up, back);
  const Vec3d right = norm(side) > 1e-9 ? normalized(side) : first_axis(up);
  return {back, right, cross(back, right)};
}

/// Calls `visit` for points whose convex hull is about that of all solids that are drawn by
/// default.
template <class Visit>
void outline(const SceneAnalysis& analysis, const Visit& visit) {
  constexpr std::uint32_t max_pairs = 4096;
  const Bounds& focus = analysis.focus;
  const auto corners = [&](const Bounds& b) {
    for (int i = 0; i < 8; ++i) {
      visit({(i & 1 ? b.upper : b.lower).x, (i & 2 ? b.upper : b.lower).y,
             (i & 4 ? b.upper : b.lower).z});
    }
  };
  if (analysis.roles.empty()) corners(focus);
  for (std::uint32_t placed = 0; placed < analysis.roles.size(); ++placed) {
    if (analysis.roles[placed].is_surrounding) continue;
    if (!analysis.roles[placed].is_large) {
      corners(analysis.scene.world_bounds(placed));
      continue;
    }
    const Facets& facets = analysis.scene.body(placed).facets();
    const Transform& to_world = analysis.scene.expansion.to_world(placed);
    for (std::uint32_t pair = 0; pair < facets.size(); pair += 1 + facets.size() / max_pairs) {
      for (int i = 0; i < 4; ++i) visit(to_world.to_outer(facets.corner(pair, i)));
    }
  }
}

double fitting_distance(const SceneAnalysis& analysis, const RenderRequest& request,
                        const Vec3d& target, const Axes& axes, const CutPlane& cut,
                        double tangent) {
  const double tall = fill_height * tangent;
  const double wide =
      (request.legend ? fill_beside_legend : fill_width) * tangent * request.width / request.height;
  double distance = 1e-3 * analysis.radius();
  outline(analysis, [&](const Vec3d& point) {
    const Vec3d p = fma(-std::max(cut.height(point), 0.0), cut.normal, point) - target;
    distance =
        std::max(distance, dot(p, axes.back) + std::max(std::abs(dot(p, axes.up)) / tall,
                                                        std::abs(dot(p, axes.right)) / wide));
  });
  return distance;
}

/// The cut that takes away the detector's near side. It is upright, unless the camera looks nearly
/// straight down or up.
CutPlane cut_in_front(const SceneAnalysis& analysis, const Vec3d& target, const Vec3d& back,
                      const Vec3d& up) {
  const double rise = dot(back, up);
  const Vec3d normal = std::abs(rise) > 0.8 ? (rise > 0 ? up : -up) : normalized(back - rise * up);
  const Vec3d size = analysis.focus.size();
  const double depth = norm(Vec3d{normal.x * size.x, normal.y * size.y, normal.z * size.z}) / 2;
  return {normal, dot(normal, target) + front_cut * depth};
}

void place_eye(const SceneData& scene, RenderParams& params) {
  params.eye_medium = scene.tables.volumes[world_volume].medium;
  if (scene.world.distance(params.camera.eye) > 0) return;
  const PointLocation location = locate(scene, params.camera.eye, {});
  params.camera.eye = location.position;
  params.eye_volume = location.volume;
  params.eye_medium = location.medium;
}

}  // namespace

Framing frame(const SceneAnalysis& analysis, const RenderRequest& request) {
  using Cutting = RenderRequest::Cutting;
  const Camera& camera = request.camera;
  const Vec3d target = camera.target.value_or(analysis.focus.centre());
  if (camera.position && norm(*camera.position - target) < 1e-9) {
    throw ArgumentError("position", "the camera is at its target; give another target");
  }
  const Axes axes = axes_of(
      camera.position ? normalized(*camera.position - target) : direction_from(camera), camera.up);
  const SinCos half = sincos_degrees(camera.fov / 2);
  const double tangent = half.sin / half.cos;
  Framing framing{{}, {}, target, request.cutting};
  if (request.cutting == Cutting::automatic) {
    const bool outside = !camera.position || analysis.focus.distance(*camera.position) > 0;
    framing.cutting = analysis.is_lined && outside ? Cutting::front : Cutting::none;
  }
  RenderParams& params = framing.params;
  if (framing.cutting == Cutting::plane) params.cut = request.plane;
  if (framing.cutting == Cutting::front)
    params.cut = cut_in_front(analysis, target, axes.back, camera.up);
  framing.position =
      camera.position ? *camera.position
                      : fma(fitting_distance(analysis, request, target, axes, params.cut, tangent),
                            axes.back, target);
  params.camera = {framing.position,
                   cast<float>(-axes.back),
                   cast<float>(axes.right),
                   cast<float>(axes.up),
                   static_cast<float>(2 * tangent / request.height),
                   request.width,
                   request.height};
  place_eye(analysis.scene, params);
  params.rows = request.height;
  params.samples = request.samples;
  params.background_top = params.background_bottom =
      request.style.white_background ? 0xffffff : 0x0e1118;
  return framing;
}

}  // namespace aktis::app

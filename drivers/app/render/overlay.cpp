#include "drivers/app/render/overlay.hpp"

#include <algorithm>

namespace aktis::app {
namespace {

/// The point in the camera's frame: right, up and forward.
Vec3d seen_by(const PinholeCamera& camera, const Vec3d& point) {
  const Vec3d p = point - camera.eye;
  return {dot(p, cast<double>(camera.right)), dot(p, cast<double>(camera.up)),
          dot(p, cast<double>(camera.forward))};
}

Canvas::End projected(const PinholeCamera& camera, const Vec3d& seen) {
  const double scale = 1 / (seen.z * camera.pitch);
  return {{static_cast<float>(0.5 * camera.width + scale * seen.x),
           static_cast<float>(0.5 * camera.height - scale * seen.y)},
          static_cast<float>(1 / seen.z)};
}

/// Shortens a line to the part in view. False if there is none.
bool clip(const PinholeCamera& camera, Vec3d& a, Vec3d& b) {
  constexpr double margin = 32;  // pixels
  const double wide = camera.pitch * (0.5 * camera.width + margin);
  const double tall = camera.pitch * (0.5 * camera.height + margin);
  for (const Vec3d& inwards :
       {Vec3d{1, 0, wide}, Vec3d{-1, 0, wide}, Vec3d{0, 1, tall}, Vec3d{0, -1, tall}}) {
    const double in_a = dot(inwards, a), in_b = dot(inwards, b);
    if (in_a >= 0 && in_b >= 0) continue;
    if (!(in_a > 0 || in_b > 0)) return false;
    (in_a < 0 ? a : b) = fma(in_a / (in_a - in_b), b - a, a);
  }
  return std::min(a.z, b.z) > 1e-9;
}

}  // namespace

void draw_tracks(Canvas& canvas, const PinholeCamera& camera,
                 const std::vector<TrackSegment>& segments) {
  // Many tracks are fainter, so that their density shows.
  const float opacity =
      std::clamp(8 / std::sqrt(static_cast<float>(segments.size()) + 1), 0.08F, 0.9F);
  const float width = 1.2F * canvas.scale();
  for (const TrackSegment& segment : segments) {
    Vec3d a = seen_by(camera, segment.from), b = seen_by(camera, segment.to);
    if (!clip(camera, a, b)) continue;
    canvas.depth_tested_line(projected(camera, a), projected(camera, b), camera.pitch,
                             {pack_colour(spectral_colour(segment.wavelength)),
                              std::max(width, 1.F), opacity * std::min(width, 1.F)});
  }
}

void draw_marks(Canvas& canvas, const PinholeCamera& camera, const std::vector<Mark>& marks) {
  const float scale = std::max(canvas.scale(), 0.5F);
  for (const Mark& mark : marks) {
    Vec3d a = seen_by(camera, mark.position), b = a;
    if (!clip(camera, a, b)) continue;
    const float radius = mark.paint == Mark::lost ? 3 : 11;
    canvas.ring(projected(camera, a).at, radius * scale, {mark.paint, 2.5F * scale});
  }
}

}  // namespace aktis::app

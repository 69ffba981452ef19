// The shaded picture, whose faces are lit from the camera's frame and blended front to back, and
// the kernel that draws the pixels of any picture.
#pragma once

#include "backends/render/view_ray.hpp"

namespace aktis {

/// The result of one view ray.
struct RaySample {
  static constexpr float far = 3e38F;

  Vec3f radiance;
  float depth = far;  ///< the distance at which the picture becomes nearly opaque
};

AKTIS_FUNCTION Vec3f colour_of(const RenderScene& scene, const VisibleFace& face) {
  if (scene.surfaces != nullptr && face.surface != none) {
    return to_linear_rgb(scene.surfaces[face.surface]);
  }
  const SolidStyle& solid_style = scene.solid_styles[face.solid];
  return to_linear_rgb(face.front ? solid_style.front : solid_style.back);
}

AKTIS_FUNCTION Vec3f shade(const RenderScene& scene, const PinholeCamera& camera,
                           const VisibleFace& face, const Vec3f& direction) {
  const float facing = max(-dot(face.normal, direction), 0.F);
  if (scene.channels != nullptr && face.channel != none) {
    const PackedColour glow = scene.channels[face.channel];
    if (glow >> 24U != 0) return (0.72F + 0.28F * facing) * to_linear_rgb(glow);
  }
  const Vec3f key_light = fma(0.6F, camera.up, fma(-0.48F, camera.right, -0.64F * camera.forward));
  const float matte = 0.1F + 0.62F * max(dot(face.normal, key_light), 0.F) + 0.34F * facing;
  float gloss = max(dot(face.normal, normalized(key_light - direction)), 0.F);
  AKTIS_UNROLL
  for (int i = 0; i < 5; ++i) gloss *= gloss;
  // What lies far behind the centre is darker.
  const float behind =
      static_cast<float>(face.distance) - dot(cast<float>(scene.centre - camera.eye), direction);
  const float depth_cue = 1 - 0.3F * min(max(behind / scene.radius, 0.F), 1.F);
  const Vec3f colour = colour_of(scene, face);
  return depth_cue * fma(0.3F * gloss, colour + Vec3f{0.08F, 0.08F, 0.08F}, matte * colour);
}

/// Like glass, a transparent face is most opaque where it is seen edge on.
AKTIS_FUNCTION float opacity_of(const VisibleFace& face, const Vec3f& direction) {
  const float opacity = static_cast<float>(face.opacity) * (1.F / 255);
  const float slant = 1 + dot(face.normal, direction);
  return min(opacity * (1 + 2.5F * slant * slant * slant), 1.F);
}

struct ShadedSampler {
  /// A pixel whose first samples agree takes no more.
  static constexpr bool adaptive = true;

  AKTIS_FUNCTION RaySample operator()(const RenderScene& scene, const RenderParams& params,
                                      const Vec3f& direction, const Vec3f& background,
                                      std::uint32_t /*pixel*/, std::uint32_t /*sample*/) const {
    RaySample sample;
    float transmittance = 1;
    trace_view_ray(scene, params, direction,
                   [&](const VisibleFace& face, const ViewRay&, const BoundaryCrossing&) {
                     const float share = transmittance * opacity_of(face, direction);
                     sample.radiance =
                         fma(share, shade(scene, params.camera, face, direction), sample.radiance);
                     transmittance -= share;
                     if (transmittance < 0.2F)
                       sample.depth = min(sample.depth, static_cast<float>(face.distance));
                     return transmittance > 0.004F;
                   });
    sample.radiance = fma(max(transmittance, 0.F), background, sample.radiance);
    return sample;
  }
};

/// Draws one pixel for each index. Pixels are ordered in tiles of 8 x 4, so that the threads of a
/// warp trace similar rays.
template <class Sampler>
struct DrawPixels {
  static constexpr std::uint32_t tile_width = 8, tile_height = 4, first_samples = 4;

  RenderScene scene;
  RenderParams params;
  Sampler sampler;
  PackedColour* pixels;
  float* depths;

  AKTIS_FUNCTION std::uint32_t tiles_across() const {
    return (params.camera.width + tile_width - 1) / tile_width;
  }
  std::uint32_t count() const {
    return tiles_across() * tile_width *
           ((params.rows + tile_height - 1) / tile_height * tile_height);
  }

  /// A sample's offset within its pixel. The first sample lies at the centre, and the others follow
  /// Roberts' R2 low-discrepancy sequence.
  AKTIS_FUNCTION static float offset(std::uint32_t sample, std::uint32_t step) {
    return static_cast<float>((0x80000000U + sample * step) >> 16U) * 0x1p-16F;
  }

  AKTIS_FUNCTION void operator()(std::uint32_t index) const {
    const std::uint32_t tile = index / (tile_width * tile_height);
    const std::uint32_t x = tile % tiles_across() * tile_width + index % tile_width;
    const std::uint32_t row =
        tile / tiles_across() * tile_height + index / tile_width % tile_height;
    if (x >= params.camera.width || row >= params.rows) return;
    const std::uint32_t y = params.first_row + row;
    const Vec3f background =
        lerp(to_linear_rgb(params.background_top), to_linear_rgb(params.background_bottom),
             static_cast<float>(y) / static_cast<float>(params.camera.height));
    Vec3f sum;
    float squares = 0, depth = 0;
    std::uint32_t taken = 0;
    AKTIS_NO_UNROLL
    while (taken < params.samples) {
      const Vec3f direction =
          params.camera.direction(static_cast<float>(x) + offset(taken, 0xc13fa9a9U),
                                  static_cast<float>(y) + offset(taken, 0x91e10da5U));
      const RaySample sample =
          sampler(scene, params, direction, background, y * params.camera.width + x, taken);
      sum = sum + sample.radiance;
      squares += dot(sample.radiance, sample.radiance);
      depth = max(depth, sample.depth);
      if (++taken != first_samples || !Sampler::adaptive) continue;
      if (first_samples * squares <= 1.002F * dot(sum, sum)) break;
    }
    pixels[row * params.camera.width + x] = from_linear_rgb((1 / static_cast<float>(taken)) * sum);
    if (depths != nullptr) depths[row * params.camera.width + x] = depth;
  }
};

}  // namespace aktis

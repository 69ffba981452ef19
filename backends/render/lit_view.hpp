// The lit picture, by photon mapping. Photons from the sources deposit their light on matte and
// absorbing faces. Rays from the camera are reflected and refracted by the same physics, until they
// reach such a face.
#pragma once

#include "backends/render/irradiance_grid.hpp"
#include "backends/render/shading.hpp"
#include "backends/transport/step.hpp"
#include "core/physics/emission/primary.hpp"

namespace aktis {

// trace_photon and step_photon are out of line so that both kernels share one copy.
AKTIS_COLD_FUNCTION BoundaryCrossing trace_photon(const GeometryView& geometry, Photon& photon,
                                                  float length, HitCandidate& face) {
  Ray ray = ray_of(photon);
  const BoundaryCrossing crossing =
      trace_segment(geometry, ray, photon.volume, photon.medium, length, face);
  photon.position = ray.origin;
  return crossing;
}

/// One step of transport, which follows only one of the photons that a wavelength shifter emits.
AKTIS_COLD_FUNCTION Process step_photon(const TransportParams& transport, const PhotonId& id,
                                        Photon& photon, const BoundaryCrossing& crossing,
                                        float length, const Uniforms& u) {
  StepEffects effects;
  const Process process =
      take_step<FullOptics>(transport, id, photon, crossing, length, u, effects);
  if (effects.secondaries > 1) emit_secondary(transport, id, effects.shifter, photon);
  return process;
}

/// Whether light that undergoes this process at a face makes the face look lit.
AKTIS_FUNCTION bool is_matte(Process process) {
  return process == Process::diffuse || process == Process::surface_absorbed ||
         process == Process::detected || process == Process::reemitted;
}

/// The kernel that follows one photon for each index, and deposits its light.
template <class Add>
struct LightPass {
  TransportParams transport;
  IrradianceGrid store;
  const Primary* primaries;

  AKTIS_FUNCTION void operator()(std::uint32_t index) const {
    const Primary primary = primaries[index];
    if (primary.volume == none) return;
    const PhotonId id{primary.photon, primary.event};
    Photon photon{primary.position, primary.time,
                  primary.light,    transport.optics.find_bin(primary.wavelength),
                  primary.medium,   primary.volume};
    HitCandidate face;
    AKTIS_NO_UNROLL
    for (Process process = Process::emitted; !is_fate(process);) {
      const Uniforms u = draw_uniforms(transport.seed, id, ++photon.steps, 0);
      const float length = free_path<FullOptics>(transport.optics, photon, u.open);
      const BoundaryCrossing crossing = trace_photon(transport.geometry, photon, length, face);
      const Vec3f colour = spectral_colour(photon.wavelength.nm);
      process = step_photon(transport, id, photon, crossing, length, u);
      if (crossing.kind != BoundaryCrossing::Kind::boundary || !is_matte(process)) continue;
      store.deposit(photon.position, crossing.normal, elementwise_product(colour, colour),
                    draw_uniforms(~transport.seed, id, photon.steps, 0).a, Add{});
    }
  }
};

struct LitSampler {
  static constexpr bool adaptive = false;
  static constexpr std::uint32_t max_interactions = 64;
  static constexpr float wavelength = 470;  ///< nm, of rays from the camera
  static constexpr float ambient = 0.05F;   ///< the share of the plain picture that is added

  OpticsView optics;
  IrradianceGrid store;
  float exposure = 1;

  AKTIS_FUNCTION Vec3f glow(const RenderScene& scene, const RenderParams& params,
                            const VisibleFace& seen, const Photon& photon,
                            const Vec3f& direction) const {
    const Vec3f tint = lerp(colour_of(scene, seen), {1, 1, 1}, 0.55F);
    const Vec3f light =
        exposure * elementwise_product(tint, store.irradiance(photon.position, seen.normal));
    // Bright light whitens instead of clipping.
    const Vec3f whitened = fma(0.06F * (light.x + light.y + light.z), {1, 1, 1}, light);
    return fma(ambient, shade(scene, params.camera, seen, direction),
               {whitened.x / (1 + whitened.x), whitened.y / (1 + whitened.y),
                whitened.z / (1 + whitened.z)});
  }

  /// Until it is first deflected, a ray passes what is cut away, and the walls that hide the
  /// inside.
  AKTIS_FUNCTION bool ignores(const RenderScene& scene, const RenderParams& params,
                              const VisibleFace& seen, const ViewRay& line,
                              const BoundaryCrossing& crossing, bool deflected) const {
    if (!deflected && params.cut.height(line.ray.at(crossing.before)) > 0) return true;
    if (seen.opacity == 0 || crossing.kind != BoundaryCrossing::Kind::boundary) return true;
    const bool dark = (optics.media[line.medium].flags & MediumRecord::no_index) != 0;
    return seen.opacity < 128 &&
           (dark || (!deflected && !scene.solid_styles[seen.solid].transparent));
  }

  AKTIS_FUNCTION RaySample operator()(const RenderScene& scene, const RenderParams& params,
                                      const Vec3f& direction, const Vec3f& background,
                                      std::uint32_t pixel, std::uint32_t sample) const {
    ViewRay line;
    if (!line.begin(scene, params, direction)) return {background};
    const TransportParams transport{scene.geometry, optics, 0, max_interactions};
    const PhotonId id{pixel, sample};
    const float reach = ViewRay::reach(scene);
    Photon photon;
    photon.light = {direction, random_perpendicular(direction, draw_uniforms(0, id, 0, 0).a)};
    photon.wavelength = optics.find_bin(wavelength);
    bool deflected = false;
    AKTIS_NO_UNROLL
    for (int faces = 0; faces < ViewRay::max_faces; ++faces) {
      photon.position = line.ray.origin;
      photon.volume = line.volume;
      photon.medium = line.medium;
      const BoundaryCrossing crossing = trace_photon(scene.geometry, photon, reach, line.face);
      if (ViewRay::ends_at(crossing)) break;
      line.ray.origin = photon.position;
      const VisibleFace seen = line.visible_face(scene, crossing);
      if (ignores(scene, params, seen, line, crossing, deflected)) {
        line.pass(crossing);
        continue;
      }
      const Uniforms u = draw_uniforms(0, id, ++photon.steps, 0);
      const Process process = step_photon(transport, id, photon, crossing, reach, u);
      // A sensor always shows its light: one that lets some rays through would be speckled.
      if (is_matte(process) || is_fate(process) || seen.channel != none) {
        return {glow(scene, params, seen, photon, line.ray.direction),
                static_cast<float>(seen.distance)};
      }
      deflected = deflected || !is_transmitted(process);
      line = {ray_of(photon), photon.volume, photon.medium, seen.distance, line.face};
    }
    return {background};
  }
};

}  // namespace aktis

// The lit picture. Photons from the sources leave their light on matte and absorbing faces; rays
// from the eye are reflected and refracted by the same steps until they come to such a face.
#pragma once

#include "backends/render/light_store.hpp"
#include "backends/render/shading.hpp"
#include "backends/step.hpp"
#include "core/birth.hpp"

namespace aktis {

// These two are out of line so that both kernels share one copy.
AKTIS_COLD_FUNCTION Passage fly_photon(const GeometryView& geometry, Photon& photon, float length,
                                       Candidate& face) {
  Ray ray = ray_of(photon);
  const Passage passage = fly(geometry, ray, photon.volume, photon.medium, length, face);
  photon.position = ray.origin;
  return passage;
}

/// Of a shifter's offspring, it follows one.
AKTIS_COLD_FUNCTION Process step_photon(const Model& model, const PhotonId& id, Photon& photon,
                                        const Passage& passage, float length, const Uniforms& u) {
  Extras extras;
  const Process process = take_step<true>(model, id, photon, passage, length, u, extras);
  if (extras.offspring > 1) emit_offspring(model, id, extras.shifter, photon);
  return process;
}

/// Whether a face shows the light that met it so.
AKTIS_FUNCTION bool is_matte(Process process) {
  return process == Process::diffuse || process == Process::surface_absorbed ||
         process == Process::detected || process == Process::reemitted;
}

/// Follows a photon for each index.
template <class Add>
struct Shine {
  Model model;
  LightStore store;
  const Birth* births;

  AKTIS_FUNCTION void operator()(std::uint32_t index) const {
    const Birth birth = births[index];
    if (birth.volume == none) return;
    const PhotonId id{birth.photon, birth.event};
    Photon photon{birth.position, birth.time,  birth.light, model.optics.colour(birth.wavelength),
                  birth.medium,   birth.volume};
    Candidate face;
    AKTIS_NO_UNROLL
    for (Process process = Process::emitted; !is_fate(process);) {
      const Uniforms u = draw_uniforms(model.seed, id, ++photon.steps, 0);
      const float length = free_path<true>(model.optics, photon, u.open);
      const Passage passage = fly_photon(model.geometry, photon, length, face);
      const Vec3f colour = spectral_colour(photon.colour.wavelength);
      process = step_photon(model, id, photon, passage, length, u);
      if (passage.kind != Passage::Kind::boundary || !is_matte(process)) continue;
      store.deposit(photon.position, passage.normal, product(colour, colour),
                    draw_uniforms(~model.seed, id, photon.steps, 0).a, Add{});
    }
  }
};

struct LitSampler {
  static constexpr bool adaptive = false;
  static constexpr std::uint32_t most_turns = 64;
  static constexpr float wavelength = 470;  ///< of rays from the eye
  static constexpr float ambient = 0.05F;   ///< the share of the plain picture that is added

  OpticsView optics;
  LightStore store;
  float exposure = 1;

  AKTIS_FUNCTION Vec3f glow(const Scenery& scenery, const Shot& shot, const Sighting& seen,
                            const Photon& photon, const Vec3f& direction) const {
    const Vec3f tint = mixed(colour_of(scenery, seen), {1, 1, 1}, 0.55F);
    const Vec3f light = exposure * product(tint, store.irradiance(photon.position, seen.normal));
    // Bright light whitens instead of clipping.
    const Vec3f spilt = fma(0.06F * (light.x + light.y + light.z), {1, 1, 1}, light);
    return fma(ambient, shade(scenery, shot.lens, seen, direction),
               {spilt.x / (1 + spilt.x), spilt.y / (1 + spilt.y), spilt.z / (1 + spilt.z)});
  }

  /// Until it first turns, a ray passes what is cut away, and the walls that hide the inside.
  AKTIS_FUNCTION bool ignores(const Scenery& scenery, const Shot& shot, const Sighting& seen,
                              const Sightline& line, const Passage& passage, bool turned) const {
    if (!turned && shot.cut.height(line.ray.at(passage.before)) > 0) return true;
    if (seen.opacity == 0 || passage.kind != Passage::Kind::boundary) return true;
    const bool dark = (optics.media[line.medium].flags & MediumRecord::no_index) != 0;
    return seen.opacity < 128 && (dark || (!turned && !scenery.looks[seen.solid].clear));
  }

  AKTIS_FUNCTION Sample operator()(const Scenery& scenery, const Shot& shot, const Vec3f& direction,
                                   const Vec3f& sky, std::uint32_t pixel,
                                   std::uint32_t sample) const {
    Sightline line;
    if (!line.begin(scenery, shot, direction)) return {sky};
    const Model model{scenery.geometry, optics, 0, most_turns};
    const PhotonId id{pixel, sample};
    const float reach = Sightline::reach(scenery);
    Photon photon;
    photon.light = {direction, across(direction, draw_uniforms(0, id, 0, 0).a)};
    photon.colour = optics.colour(wavelength);
    bool turned = false;
    AKTIS_NO_UNROLL
    for (int faces = 0; faces < Sightline::most_faces; ++faces) {
      photon.position = line.ray.origin;
      photon.volume = line.volume;
      photon.medium = line.medium;
      const Passage passage = fly_photon(scenery.geometry, photon, reach, line.face);
      if (Sightline::ends_at(passage)) break;
      line.ray.origin = photon.position;
      const Sighting seen = line.sight(scenery, passage);
      if (ignores(scenery, shot, seen, line, passage, turned)) {
        line.pass(passage);
        continue;
      }
      const Uniforms u = draw_uniforms(0, id, ++photon.steps, 0);
      const Process process = step_photon(model, id, photon, passage, reach, u);
      // A sensor always shows its light: one that lets some rays through would be speckled.
      if (is_matte(process) || is_fate(process) || seen.channel != none) {
        return {glow(scenery, shot, seen, photon, line.ray.direction),
                static_cast<float>(seen.distance)};
      }
      turned = turned || !passes(process);
      line = {ray_of(photon), photon.volume, photon.medium, seen.distance, line.face};
    }
    return {sky};
  }
};

}  // namespace aktis

// One step of a photon: a straight flight, and what ends it.
#pragma once

#include "core/boundary.hpp"
#include "core/bulk.hpp"
#include "core/emission.hpp"
#include "geometry/navigation/passage.hpp"

namespace aktis {

/// All that a photon's history depends on, beside its identity.
struct Model {
  GeometryView geometry;
  OpticsView optics;
  SourceView sources;
  std::uint64_t seed = 0;
  std::uint32_t max_steps = 0;
};

AKTIS_FUNCTION Ray ray_of(const Photon& photon) {
  return {photon.position, photon.light.direction};
}

/// The distance to the next interaction in the medium. Drawn first, it limits the ray.
AKTIS_FUNCTION float free_path(const OpticsView& optics, const Photon& photon, float u) {
  const MediumRecord medium = load(optics.media[photon.medium]);
  return exponential(u) / max(total_attenuation(optics, medium, photon.colour), 1e-28F);
}

AKTIS_FUNCTION bool in_box_of(const Volume& volume, const Vec3f& p) {
  return p.x >= volume.lower.x && p.x <= volume.upper.x && p.y >= volume.lower.y &&
         p.y <= volume.upper.y && p.z >= volume.lower.z && p.z <= volume.upper.z;
}

AKTIS_FUNCTION float distance_out_of_box(const Volume& volume, const Ray& ray) {
  float distance = 3e38F;
  AKTIS_NO_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    const float d = ray.direction[axis];
    const float wall = d > 0 ? volume.upper[axis] : volume.lower[axis];
    if (d != 0) distance = min(distance, static_cast<float>(wall - ray.origin[axis]) / d);
  }
  return max(distance, 0.F);
}

/// Takes a photon to the end of a flight of at most `length`, on which it found `passage`.
AKTIS_FUNCTION Process take_step(const Model& model, const PhotonId& id, Photon& photon,
                                 const Passage& passage, float length, const Uniforms& u) {
  const OpticsView& optics = model.optics;
  const MediumRecord medium = load(optics.media[photon.medium]);
  const float slowness = optics.slowness(medium, photon.colour);
  const Ray ray = ray_of(photon);

  Process process = Process::lost;
  double distance = passage.before;
  if (passage.kind == Passage::Kind::boundary) {
    const Outcome outcome = interact_at_boundary(optics, passage.surface, medium.index,
                                                 optics.media[passage.medium].index, photon.colour,
                                                 photon.light, passage.normal, u);
    process = outcome.process;
    photon.light = outcome.light;
  } else if (passage.kind == Passage::Kind::graze) {
    process = Process::crossed;
  } else if (passage.kind == Passage::Kind::open) {
    const Volume volume = load(model.geometry.volumes[photon.volume]);
    if (in_box_of(volume, cast<float>(ray.at(length)))) {
      distance = length;
      process = interact_in_bulk(optics, medium, photon, u,
                                 [&] { return draw_uniforms(model.seed, id, photon.steps, 1); });
    } else if (photon.volume == world_volume) {
      distance = distance_out_of_box(volume, ray);
      process = Process::escaped;
    }
  }
  if (passes(process)) {
    distance = passage.after;
    photon.medium = passage.medium;
    photon.volume = passage.volume;
  }
  photon.position = ray.at(distance);
  photon.time += static_cast<float>(distance) * slowness;

  photon.flags |= flag(process);
  if (is_fate(process) || photon.steps < model.max_steps) return process;
  photon.flags |= flag(Process::step_limit);
  return Process::step_limit;
}

}  // namespace aktis

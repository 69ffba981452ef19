// One step of a photon: a straight flight, and what ends it.
#pragma once

#include "core/any_boundary.hpp"
#include "core/any_bulk.hpp"
#include "geometry/navigation/passage.hpp"

namespace aktis {

/// All that a photon's history depends on, beside its identity.
struct Model {
  GeometryView geometry;
  OpticsView optics;
  std::uint64_t seed = 0;
  std::uint32_t max_steps = 0;
};

AKTIS_FUNCTION Ray ray_of(const Photon& photon) {
  return {photon.position, photon.light.direction};
}

/// The distance to the next interaction in the medium. Drawn first, it limits the ray.
template <bool Full>
AKTIS_FUNCTION float free_path(const OpticsView& optics, const Photon& photon, float u) {
  MediumRecord medium = load(optics.media[photon.medium]);
  if constexpr (Full) medium = as_sampled(optics, medium);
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

/// How far a photon flies before it meets what `passage` holds, or leaves the world.
AKTIS_FUNCTION float flight_length(const Model& model, const Photon& photon, const Passage& passage,
                                   float length) {
  if (passage.kind != Passage::Kind::open) return static_cast<float>(passage.before);
  return min(length,
             distance_out_of_box(load(model.geometry.volumes[photon.volume]), ray_of(photon)));
}

/// Takes a photon to the end of a flight of at most `length`, on which it found `passage`. Without
/// `Full` it knows only the basic models, and leaves `extras` alone.
template <bool Full>
AKTIS_FUNCTION Process take_step(const Model& model, const PhotonId& id, Photon& photon,
                                 const Passage& passage, float length, const Uniforms& u,
                                 [[maybe_unused]] Extras& extras) {
  const OpticsView& optics = model.optics;
  const MediumRecord medium = load(optics.media[photon.medium]);
  const float slowness = optics.slowness(medium, photon.colour);
  const Ray ray = ray_of(photon);
  [[maybe_unused]] const Draws draws{model.seed, id, photon.steps};

  Process process = Process::lost;
  double distance = passage.before;
  float faded_at = -1;
  if constexpr (Full) {
    extras.offspring = 0;
    if (optics.weighted) {
      faded_at = fade(optics.attenuation(medium.absorption, photon.colour),
                      flight_length(model, photon, passage, length), draws, extras.weight);
    }
  }
  bool through = false;  // with a process that does not tell the side
  if (Full && faded_at >= 0) {
    distance = faded_at;
    process = Process::bulk_absorbed;
  } else if (passage.kind == Passage::Kind::boundary) {
    if constexpr (Full) {
      process = interact_at_any_boundary(optics, medium, photon, passage.surface, passage.medium,
                                         passage.normal, u, draws, extras.weight);
      through = process == Process::reemitted && dot(photon.light.direction, passage.normal) < 0;
    } else {
      const Outcome outcome = interact_at_boundary(optics, passage.surface, medium.index,
                                                   optics.media[passage.medium].index,
                                                   photon.colour, photon.light, passage.normal, u);
      process = outcome.process;
      photon.light = outcome.light;
    }
  } else if (passage.kind == Passage::Kind::graze) {
    process = Process::crossed;
  } else if (passage.kind == Passage::Kind::escape) {
    process = Process::escaped;
  } else if (passage.kind == Passage::Kind::open) {
    const Volume volume = load(model.geometry.volumes[photon.volume]);
    if (in_box_of(volume, cast<float>(ray.at(length)))) {
      distance = length;
      if constexpr (Full) {
        process = interact_in_any_bulk(optics, medium, photon, u, draws, extras);
      } else {
        process = interact_in_bulk(optics, medium, photon, u,
                                   [&] { return draw_uniforms(model.seed, id, photon.steps, 1); });
      }
    } else if (photon.volume == world_volume) {
      distance = distance_out_of_box(volume, ray);
      process = Process::escaped;
    }
  }
  if (passes(process) || through) {
    distance = passage.after;
    photon.medium = passage.medium;
    photon.volume = passage.volume;
  }
  photon.position = ray.at(distance);
  photon.time += static_cast<float>(distance) * slowness;

  photon.flags |= flag(process);
  if (is_fate(process) || photon.steps < model.max_steps) return process;
  if constexpr (Full) extras.offspring = 0;
  photon.flags |= flag(Process::step_limit);
  return Process::step_limit;
}

/// Makes one of a shifter's offspring out of the photon that it absorbed. It takes block 1 of the
/// photon's step under the new `id`.
AKTIS_FUNCTION void emit_offspring(const Model& model, const PhotonId& id, std::uint32_t shifter,
                                   Photon& photon) {
  shift(model.optics, shifter, photon, Draws{model.seed, id, photon.steps}.block(Draws::emission));
}

}  // namespace aktis

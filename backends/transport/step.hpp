// One step of a photon: a straight flight, and what ends it.
#pragma once

#include "core/physics/any_bulk.hpp"
#include "core/physics/boundary.hpp"
#include "geometry/navigation/boundary/crossing.hpp"

namespace aktis {

/// All that a photon's history depends on, beside its identity.
struct TransportParams {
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
  return exponential(u) / max(total_attenuation(optics, medium, photon.wavelength), 1e-28F);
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

/// How far a photon flies before it meets what `crossing` holds, or leaves the world.
AKTIS_FUNCTION float flight_length(const TransportParams& model, const Photon& photon,
                                   const BoundaryCrossing& crossing, float length) {
  if (crossing.kind != BoundaryCrossing::Kind::none) return static_cast<float>(crossing.before);
  return min(length,
             distance_out_of_box(load(model.geometry.volumes[photon.volume]), ray_of(photon)));
}

/// Takes a photon to the end of a flight of at most `length`, on which it found `crossing`. Without
/// `Full` it knows only the basic models, and leaves `effects` alone.
template <bool Full>
AKTIS_FUNCTION Process take_step(const TransportParams& model, const PhotonId& id, Photon& photon,
                                 const BoundaryCrossing& crossing, float length, const Uniforms& u,
                                 [[maybe_unused]] StepEffects& effects) {
  const OpticsView& optics = model.optics;
  const MediumRecord medium = load(optics.media[photon.medium]);
  const float inverse_speed = optics.inverse_speed(medium, photon.wavelength);
  const Ray ray = ray_of(photon);
  [[maybe_unused]] const RandomStream draws{model.seed, id, photon.steps};

  Process process = Process::lost;
  double distance = crossing.before;
  float faded_at = -1;
  if constexpr (Full) {
    effects.secondaries = 0;
    if (optics.weighted) {
      faded_at =
          implicit_capture(optics.attenuation(medium.absorption, photon.wavelength),
                           flight_length(model, photon, crossing, length), draws, effects.weight);
    }
  }
  bool through = false;  // with a process that does not tell the side
  if (Full && faded_at >= 0) {
    distance = faded_at;
    process = Process::bulk_absorbed;
  } else if (crossing.kind == BoundaryCrossing::Kind::boundary) {
    if constexpr (Full) {
      process = interact_at_any_boundary(optics, medium, photon, crossing.surface, crossing.medium,
                                         crossing.normal, u, draws, effects.weight);
      through = process == Process::reemitted && dot(photon.light.direction, crossing.normal) < 0;
    } else {
      const Interaction outcome = interact_at_boundary(
          optics, crossing.surface, medium.index, optics.media[crossing.medium].index,
          photon.wavelength, photon.light, crossing.normal, u);
      process = outcome.process;
      photon.light = outcome.light;
    }
  } else if (crossing.kind == BoundaryCrossing::Kind::graze) {
    process = Process::crossed;
  } else if (crossing.kind == BoundaryCrossing::Kind::escape) {
    process = Process::escaped;
  } else if (crossing.kind == BoundaryCrossing::Kind::none) {
    const Volume volume = load(model.geometry.volumes[photon.volume]);
    if (in_box_of(volume, cast<float>(ray.at(length)))) {
      distance = length;
      if constexpr (Full) {
        process = interact_in_any_bulk(optics, medium, photon, u, draws, effects);
      } else {
        process = interact_in_bulk(optics, medium, photon, u,
                                   [&] { return draw_uniforms(model.seed, id, photon.steps, 1); });
      }
    } else if (photon.volume == world_volume) {
      distance = distance_out_of_box(volume, ray);
      process = Process::escaped;
    }
  }
  if (is_transmitted(process) || through) {
    distance = crossing.after;
    photon.medium = crossing.medium;
    photon.volume = crossing.volume;
  }
  photon.position = ray.at(distance);
  photon.time += static_cast<float>(distance) * inverse_speed;

  photon.flags |= flag(process);
  if (is_fate(process) || photon.steps < model.max_steps) return process;
  if constexpr (Full) effects.secondaries = 0;
  photon.flags |= flag(Process::step_limit);
  return Process::step_limit;
}

/// Makes one of a shifter's offspring out of the photon that it absorbed. It takes block 1 of the
/// photon's step under the new `id`.
AKTIS_FUNCTION void emit_offspring(const TransportParams& model, const PhotonId& id,
                                   std::uint32_t shifter, Photon& photon) {
  shift(model.optics, shifter, photon,
        RandomStream{model.seed, id, photon.steps}.block(RandomStream::emission));
}

}  // namespace aktis

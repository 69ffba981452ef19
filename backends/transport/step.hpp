// One step of a photon: a straight segment, and the interaction at its end. `Features` is one of
// the types in core/physics/optics_features.hpp.
#pragma once

#include "core/physics/boundary.hpp"
#include "geometry/navigation/boundary/crossing.hpp"

namespace aktis {

/// Everything that a photon's history depends on, apart from its identity.
struct TransportParams {
  GeometryView geometry;
  OpticsView optics;
  std::uint64_t seed = 0;
  std::uint32_t max_steps = 0;
};

AKTIS_FUNCTION Ray ray_of(const Photon& photon) {
  return {photon.position, photon.light.direction};
}

/// The distance to the next interaction in the medium. It is drawn before the BVH is traversed, and
/// limits the ray.
template <class Features>
AKTIS_FUNCTION float free_path(const OpticsView& optics, const Photon& photon, float u) {
  const MediumRecord medium =
      discrete_processes<Features>(optics, load(optics.media[photon.medium]));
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

/// How a step ends.
struct StepEnd {
  Process process;
  double distance;                 ///< along the ray, for a photon that stays in its volume
  bool reemitted_forward = false;  ///< a shifting surface has sent it into the next volume
};

/// A step in progress. It holds the ray and the speed from before the interaction, which may change
/// the photon's direction and wavelength.
template <class Features>
class PhotonStep {
 public:
  AKTIS_FUNCTION PhotonStep(const TransportParams& params, const PhotonId& id, Photon& photon,
                            const BoundaryCrossing& crossing, StepEffects& effects)
      : params_(params),
        photon_(photon),
        crossing_(crossing),
        effects_(effects),
        medium_(load(params.optics.media[photon.medium])),
        inverse_speed_(params.optics.inverse_speed(medium_, photon.wavelength)),
        ray_(ray_of(photon)),
        draws_{params.seed, id, photon.steps} {}

  /// Lowers a weighted photon's weight along the segment. Returns the distance at which Russian
  /// roulette ends it, or -1 if it survives.
  AKTIS_FUNCTION float attenuate(float path) {
    const OpticsView& optics = params_.optics;
    if (!(Features::weights && optics.weighted)) return -1;
    const float length =
        crossing_.kind != BoundaryCrossing::Kind::none
            ? static_cast<float>(crossing_.before)
            : min(path, distance_out_of_box(load(params_.geometry.volumes[photon_.volume]), ray_));
    return implicit_capture(optics.attenuation(medium_.absorption, photon_.wavelength), length,
                            draws_, effects_.weight);
  }

  AKTIS_FUNCTION StepEnd cross_boundary(const Uniforms& u) {
    const Process process = interact_at_boundary<Features>(
        params_.optics, medium_, photon_, crossing_.surface, crossing_.medium, crossing_.normal, u,
        draws_, effects_.weight);
    return {process, crossing_.before,
            is_reemitted_forward<Features>(process, photon_, crossing_.normal)};
  }

  /// For a free path that ends before any face. If it ends outside the volume's bounding box, the
  /// photon has left the world, or else has slipped through its volume's boundary and is lost.
  AKTIS_FUNCTION StepEnd interact_in_medium(float path, const Uniforms& u) {
    const Volume& volume = load(params_.geometry.volumes[photon_.volume]);
    if (in_box_of(volume, cast<float>(ray_.at(path)))) {
      return {interact_in_bulk<Features>(params_.optics, medium_, photon_, u, draws_, effects_),
              path};
    }
    if (photon_.volume != world_volume) return {Process::lost, crossing_.before};
    return {Process::escaped, distance_out_of_box(volume, ray_)};
  }

  /// Moves the photon to the end of the step, and into the next volume if it has passed a face.
  AKTIS_FUNCTION void advance(const StepEnd& end) {
    double distance = end.distance;
    if (is_transmitted(end.process) || end.reemitted_forward) {
      distance = crossing_.after;
      photon_.medium = crossing_.medium;
      photon_.volume = crossing_.volume;
    }
    photon_.position = ray_.at(distance);
    photon_.time += static_cast<float>(distance) * inverse_speed_;
    photon_.flags |= flag(end.process);
  }

 private:
  const TransportParams& params_;
  Photon& photon_;
  const BoundaryCrossing& crossing_;
  StepEffects& effects_;
  MediumRecord medium_;
  float inverse_speed_;
  Ray ray_;
  RandomStream draws_;
};

/// Takes one step, and returns the process that ends it. `path` is the free path, `crossing` is
/// what navigation found within it, and `u` has the step's first five uniform numbers. The photon
/// is moved last, because the interaction decides on which side of a face it is put down.
template <class Features>
AKTIS_FUNCTION Process take_step(const TransportParams& params, const PhotonId& id, Photon& photon,
                                 const BoundaryCrossing& crossing, float path, const Uniforms& u,
                                 StepEffects& effects) {
  using Kind = BoundaryCrossing::Kind;
  PhotonStep<Features> step(params, id, photon, crossing, effects);
  if constexpr (Features::shifter_options) effects.secondaries = 0;

  StepEnd end{Process::lost, crossing.before};
  if (const float absorbed_at = step.attenuate(path); absorbed_at >= 0) {
    end = {Process::bulk_absorbed, absorbed_at};
  } else if (crossing.kind == Kind::boundary) {
    end = step.cross_boundary(u);
  } else if (crossing.kind == Kind::graze) {
    end.process = Process::crossed;
  } else if (crossing.kind == Kind::escape) {
    end.process = Process::escaped;
  } else if (crossing.kind == Kind::none) {
    end = step.interact_in_medium(path, u);
  }
  step.advance(end);

  if (is_fate(end.process) || photon.steps < params.max_steps) return end.process;
  if constexpr (Features::shifter_options) effects.secondaries = 0;
  photon.flags |= flag(Process::step_limit);
  return Process::step_limit;
}

/// Turns a copy of the photon that `shifter` absorbed into one of its secondaries. It draws the
/// emission block of the photon's step under the secondary's own `id`.
AKTIS_FUNCTION void emit_secondary(const TransportParams& params, const PhotonId& id,
                                   std::uint32_t shifter, Photon& photon) {
  reemit<FullOptics>(params.optics, params.optics.components[shifter], photon,
                     RandomStream{params.seed, id, photon.steps}.block(RandomStream::emission));
}

}  // namespace aktis

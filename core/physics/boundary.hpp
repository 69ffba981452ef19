// Interactions at a boundary between volumes: the surface, if there is one, and then Fresnel
// reflection or refraction. `Features` is one of the types in optics_features.hpp.
#pragma once

#include "core/physics/bulk.hpp"
#include "core/physics/surfaces/surface.hpp"

namespace aktis {

/// What a surface model did. It is returned by value, which keeps the photon in registers.
struct SurfaceInteraction {
  Process process;
  Light light;
  float weight;
  bool reaches_boundary;  ///< the light goes on, unchanged, to the bare boundary
};

template <class Model>
struct SurfaceModelTag {
  using Type = Model;
};

/// Calls `action` with the tag of alternative `model` of SurfaceModel, if `Features` enables it and
/// it is sampled in the way `Kind`. Returns whether it did.
template <class Features, SurfaceSampling Kind, std::uint32_t I = 0, class Action>
AKTIS_FUNCTION bool with_surface_model([[maybe_unused]] std::uint32_t model,
                                       [[maybe_unused]] const Action& action) {
  using Model = std::variant_alternative_t<I, SurfaceModel>;
  constexpr bool enabled = (Features::surface_models >> I & 1U) != 0 || I == 0;
  if constexpr (enabled && Model::sampling == Kind) {
    if (model == I) {
      action(SurfaceModelTag<Model>{});
      return true;
    }
  }
  bool found = false;
  if constexpr (I + 1 < std::variant_size_v<SurfaceModel>) {
    found = with_surface_model<Features, Kind, I + 1>(model, action);
  }
  return found;
}

template <class Model>
AKTIS_COLD_FUNCTION SurfaceInteraction sample_iterative_surface(OpticsView optics,
                                                                std::uint32_t surface,
                                                                BoundaryState state, Uniforms u,
                                                                RandomStream draws) {
  const Process process = Model::interact(optics, surface, state, u, draws);
  return {process, state.light, state.weight.value, false};
}

/// All models that need no more than the step's first random numbers share this function.
template <class Features>
AKTIS_COLD_FUNCTION SurfaceInteraction sample_simple_surface(OpticsView optics,
                                                             std::uint32_t surface,
                                                             BoundaryState state, Uniforms u) {
  const std::uint32_t model = optics.surfaces[surface].model;
  Process process = Process::crossed;
  const bool direct = with_surface_model<Features, SurfaceSampling::direct>(
      model, [&](auto tag) { process = decltype(tag)::Type::interact(optics, surface, state, u); });
  if (!direct) {
    OutcomeProbabilities p{};
    [[maybe_unused]] const bool found =
        with_surface_model<Features, SurfaceSampling::probabilities>(model, [&](auto tag) {
          p = decltype(tag)::Type::probabilities(optics, surface, state);
        });
    AKTIS_ASSERT(found);
    process = sample_outcome(p, state, u);
  }
  return {process, state.light, state.weight.value, !direct && process == Process::crossed};
}

template <class Features>
AKTIS_FUNCTION SurfaceInteraction sample_surface(const OpticsView& optics, std::uint32_t surface,
                                                 const BoundaryState& state, const Uniforms& u,
                                                 const RandomStream& draws) {
  SurfaceInteraction result{};
  const bool iterative = with_surface_model<Features, SurfaceSampling::iterative>(
      optics.surfaces[surface].model, [&](auto tag) {
        using Model = typename decltype(tag)::Type;
        result = sample_iterative_surface<Model>(optics, surface, state, u, draws);
      });
  if (!iterative) result = sample_simple_surface<Features>(optics, surface, state, u);
  return result;
}

/// Applies a face with this `surface` (or none) to a photon in `medium`, and returns the process.
/// `normal` is a unit vector that points against the light, and `u` has the step's first uniform
/// numbers: the surface picks its outcome by `a`, and `b` serves either that outcome or Fresnel.
template <class Features>
AKTIS_FUNCTION Process interact_at_boundary(const OpticsView& optics, const MediumRecord& medium,
                                            Photon& photon, std::uint32_t surface,
                                            std::uint32_t next_medium, const Vec3f& normal,
                                            const Uniforms& u,
                                            [[maybe_unused]] const RandomStream& draws,
                                            [[maybe_unused]] float& weight) {
  AKTIS_EXPECT(is_unit_vector(normal) && is_unit_vector(photon.light.direction));
  const auto has = [](const MediumRecord& record, std::uint32_t flag) {
    return Features::medium_flags && (record.flags & flag) != 0;
  };
  if (has(medium, MediumRecord::no_index)) return Process::surface_absorbed;
  const CurveRef next_index = optics.media[next_medium].index;
  const bool next_has_index = !has(optics.media[next_medium], MediumRecord::no_index);
  const bool same_medium = next_medium == photon.medium;
  const bool weighted = Features::weights && optics.weighted;

  // Until the bare boundary is reached, `crossed` means that the surface lets the light go on to
  // it.
  Interaction result{Process::crossed, photon.light};
  if (surface != none) {
    // Only a default surface without a shifter has no record.
    if (!weighted && (Features::surface_models == 0 || optics.surfaces[surface].record == none)) {
      result = DefaultSurface::interact_inline(optics, surface, photon.wavelength, photon.light,
                                               normal, u);
    } else if constexpr (Features::weights || Features::surface_models != 0) {
      const BoundaryState state{photon.light,
                                normal,
                                photon.wavelength,
                                optics.value(medium.index, photon.wavelength),
                                optics.value(next_index, photon.wavelength),
                                PhotonWeight::of(weighted, weight),
                                same_medium,
                                next_has_index};
      const SurfaceInteraction out = sample_surface<Features>(optics, surface, state, u, draws);
      if (weighted) weight = out.weight;
      if (!out.reaches_boundary) {
        photon.light = out.light;
        if (out.process == Process::reemitted) {
          reemit<Features>(optics, optics.components[optics.surfaces[surface].record], photon,
                           draws.block(RandomStream::emission));
          photon.light = tilted_off_face(photon.light, normal);
        }
        return out.process;
      }
    }
  }

  // Geant4 drops the sign of the p component even between two media of equal index.
  const bool drops_sign = has(medium, MediumRecord::geant4_rules) && !same_medium;
  if (result.process == Process::crossed) {
    if (!next_has_index) return Process::surface_absorbed;
    const float n1 = optics.value(medium.index, photon.wavelength);
    const float n2 = optics.value(next_index, photon.wavelength);
    result = drops_sign ? unsigned_fresnel(photon.light, normal, n1, n2, u.b)
                        : fresnel(photon.light, normal, n1, n2, u.b);
  }
  const bool unchanged =
      (result.process == Process::crossed && !drops_sign) || is_fate(result.process);
  photon.light = unchanged ? result.light : renormalized(result.light);
  return result.process;
}

/// Whether a shifting surface has re-emitted the photon into the next volume, which only its new
/// direction tells.
template <class Features>
AKTIS_FUNCTION bool is_reemitted_forward(Process process, const Photon& photon,
                                         const Vec3f& normal) {
  return (Features::surface_models & 1U) != 0 && process == Process::reemitted &&
         dot(photon.light.direction, normal) < 0;
}

}  // namespace aktis
